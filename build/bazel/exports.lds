{
  global: samebits_*;
  local: *;
};
