# Nothing is exported, or the stock classes of the same names would stand in for these.
{
  local: *;
};
