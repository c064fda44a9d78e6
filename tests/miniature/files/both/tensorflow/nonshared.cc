// What GCC 11's headers call, and manylinux's libstdc++ lacks.

namespace std {

[[noreturn]] void __throw_bad_alloc();
[[noreturn]] void __throw_bad_array_new_length() { __throw_bad_alloc(); }

}  // namespace std
