#pragma once

// What keeps exceptions and null pointers from crossing the C interface.

#include <functional>

#include "core/diagnostic.h"
#include "include/tosaref.h"

namespace tosaref {

tosaref_error* error_in(const std::function<void()>& work) noexcept;

/// Runs `work`, and returns what went wrong in it, or null.
template <class Work>
tosaref_error* guarded(Work work) noexcept {
  // A std::function holds a reference without allocating, so this cannot throw.
  return error_in(std::ref(work));
}

inline constexpr Rule argument_present{Verdict::not_run, "library.argument",
                                       "a pointer that is not null"};

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(argument_present, "null for `{}`", name);
  return pointer;
}

/// Stores the new handle that `make` returns, or else null.
template <class Handle, class Make>
tosaref_error* create(Handle** handle, Make make) noexcept {
  return guarded([&] {
    *required(handle, "the new handle") = nullptr;
    *handle = make();
  });
}

}  // namespace tosaref
