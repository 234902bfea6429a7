#pragma once

// Ways to run an operator wrongly, from which the mistakes are made.

#include "debug/diff/mistakes/mistakes.h"

namespace tosaref::mistakes {

using enum Op;
using Result = std::optional<Tensor>;
using S = Sketch;
using Names = std::initializer_list<std::string_view>;

inline constexpr std::nullopt_t none = std::nullopt;

inline Tensor result_of(const Sketch& sketch) { return sketch.run().front(); }

template <class Function>
Tensor made(const TensorType& type, Function value_at) {
  const Tensor tensor = Tensor::allocate(type);
  fill_with(tensor, value_at);
  return tensor;
}

template <class Change>
Tensor changed(const Tensor& tensor, Change change) {
  return made(tensor.type, [&](Index i) { return change(number_at(tensor, i)); });
}

/// Replaces the first input that has one of these names.
template <class Replace>
Result with_input(Sketch& sketch, Names names, Replace replace) {
  for (const std::string_view name : names) {
    if (Tensor* input = sketch.find(name)) {
      *input = replace(*input);
      return result_of(sketch);
    }
  }
  return none;
}

template <class Change>
Result with_values(Sketch& sketch, Names names, Change change) {
  return with_input(sketch, names, [&](const Tensor& input) { return changed(input, change); });
}

inline Result without(Sketch& sketch, Names names) {
  return with_values(sketch, names, [](double) { return 0; });
}

template <class Change>
Result with_attribute(Sketch& sketch, std::string_view name, Change change) {
  if (!sketch.has_attribute(name)) return none;
  change(sketch.attributes);
  return result_of(sketch);
}

std::span<const Mistake> in_rounding();
std::span<const Mistake> in_arithmetic();
std::span<const Mistake> in_blocks();
std::span<const Mistake> in_geometry();
std::span<const Mistake> in_selection();

}  // namespace tosaref::mistakes
