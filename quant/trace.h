#pragma once

// Lets `tosaref explain` watch the plain loops. The arithmetic helpers and the views of operands
// note each step here, which costs one test of a pointer while nobody watches.

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "quant/types.h"

namespace tosaref {

/// While it lives, it records what this thread does for one element of an operator's output.
class Trace {
 public:
  /// A number of any type, laid out as a tensor's element.
  struct Number {
    Number() = default;
    template <class T>
    Number(T value) : dtype(dtype_of<T>) {
      std::memcpy(&bits, &value, sizeof(T));
    }
    DType dtype = DType::Unknown;
    std::uint64_t bits = 0;
  };

  struct Step {
    const char* name;
    const char* formula;  ///< with {} for each operand
    std::vector<Number> operands;
    Number result;
    const void* address = nullptr;  ///< set, in place of the rest, where an element is accessed
  };

  Trace(Index element, Index output) : element_(element), output_(output) { waiting = this; }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() { waiting = recording = nullptr; }

  static constexpr Index all_outputs = -1;

  /// The loops begin on this element.
  static void reach(Index element, Index output = all_outputs) {
    if (waiting == nullptr) [[likely]]
      return;
    const bool is_wanted =
        element == waiting->element_ && (output == all_outputs || output == waiting->output_);
    recording = is_wanted ? waiting : nullptr;
  }

  [[gnu::cold]] void add(const char* name, const char* formula, Number result,
                         std::initializer_list<Number> operands);
  [[gnu::cold]] void add_access(const void* address);

  static inline constinit thread_local Trace* recording = nullptr;
  std::vector<Step> steps;

 private:
  static inline constinit thread_local Trace* waiting = nullptr;
  Index element_;
  Index output_;
};

/// Out of line, so that a loop stays as tight as it is without the note.
template <class Result, class... Operands>
[[gnu::cold, gnu::noinline]] void note(const char* name, const char* formula, Result result,
                                       Operands... operands) {
  Trace::recording->add(name, formula, result, {Trace::Number(operands)...});
}

/// Returns `result`. Precise mode is never explained, so its fp64 steps cost nothing.
template <class Result, class... Operands>
Result noted(Result result, [[maybe_unused]] const char* name, [[maybe_unused]] const char* formula,
             [[maybe_unused]] Operands... operands) {
  if constexpr (!std::is_same_v<Result, Fp64> && sizeof(Result) <= sizeof(Fp64)) {
    if (Trace::recording != nullptr) [[unlikely]]
      note(name, formula, result, operands...);
  }
  return result;
}

template <class T>
T& noted_access(T& element) {
  if constexpr (!std::is_same_v<std::remove_const_t<T>, Fp64>) {
    if (Trace::recording != nullptr) [[unlikely]]
      Trace::recording->add_access(&element);
  }
  return element;  // NOLINT(bugprone-return-const-ref-from-parameter): it lies in a tensor
}

}  // namespace tosaref
