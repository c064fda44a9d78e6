// What the compilers' headers may call, and manylinux2014's libstdc++ lacks.
// None of it is exported, and the linker drops what is not used.

#include <cstdlib>
#include <new>
#include <sstream>
#include <string>

#ifdef __GLIBCXX__

namespace std {

void __throw_bad_array_new_length() { throw bad_alloc(); }

void __throw_out_of_range_fmt(const char* format, ...) {
  __throw_out_of_range(format);
}

#if _GLIBCXX_USE_CXX11_ABI
template class basic_string<char>;
template class basic_stringbuf<char>;
template class basic_ostringstream<char>;
template ostream& operator<<(ostream&, const string&);
#endif

}  // namespace std

#ifdef __cpp_aligned_new
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes)) {
    throw std::bad_alloc();
  }
  return memory;
}

void operator delete(void* memory, std::align_val_t) noexcept { free(memory); }
#endif

#else  // libc++

std::bad_alloc::bad_alloc() noexcept {}
std::bad_array_new_length::bad_array_new_length() noexcept {}

#endif  // __GLIBCXX__
