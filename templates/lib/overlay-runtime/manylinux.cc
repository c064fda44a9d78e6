// What GCC 11's headers may call, and manylinux2014's libstdc++ lacks.

#include <new>

#ifdef __GLIBCXX__

namespace std {

[[noreturn]] void __throw_bad_array_new_length() { throw bad_alloc(); }

}  // namespace std

#endif  // __GLIBCXX__
