// Puts a function of ours in the place of one of TensorFlow's.

#pragma once

#include <initializer_list>

namespace tensorflow {
namespace deterministic {

struct Redirection {
  template <typename Function>
  Redirection(const char* symbol, Function* ours, Function** stock)
      : symbol(symbol),
        ours(reinterpret_cast<void*>(ours)),
        stock(reinterpret_cast<void**>(stock)) {}

  // A C name, or the start of a mangled one, whose end changes with the
  // standard library.
  const char* symbol;
  void* ours;
  void** stock;  // Set before `ours` can be called.
};

// Rewrites the addresses that the dynamic linker gave TensorFlow's libraries,
// in their call tables and vtables. A name that they lack is passed over.
void Redirect(std::initializer_list<Redirection> redirections);

}  // namespace deterministic
}  // namespace tensorflow
