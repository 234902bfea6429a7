#pragma once

// Ways to run an operator wrongly, from which the mistakes are made.

#include <cstring>
#include <utility>

#include "debug/diff/mistakes/mistakes.h"
#include "ops/decode.h"

namespace tosaref::mistakes {

using Result = std::optional<Tensor>;
using S = LoneOperator;

inline constexpr std::nullopt_t none = std::nullopt;

inline Tensor result_of(const LoneOperator& lone) { return lone.run().front(); }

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

/// Replaces the first input that has the role. If that changes nothing, there is no mistake.
template <class Replace>
Result with_input(LoneOperator& lone, Role role, Replace replace) {
  Tensor* input = lone.find(role);
  if (input == nullptr) return none;
  const Tensor before = std::exchange(*input, replace(*input));
  const bool is_same =
      before.type == input->type &&
      (before.data.data() == input->data.data() ||
       std::memcmp(before.data.data(), input->data.data(), before.type.size_in_bytes()) == 0);
  return is_same ? none : Result(result_of(lone));
}

template <class Change>
Result with_values(LoneOperator& lone, Role role, Change change) {
  return with_input(lone, role, [&](const Tensor& input) { return changed(input, change); });
}

inline Result without(LoneOperator& lone, Role role) {
  return with_values(lone, role, [](double) { return 0; });
}

template <class Change>
Result with_attribute(LoneOperator& lone, std::string_view name, Change change) {
  if (!lone.has_attribute(name)) return none;
  change(lone.attributes);
  return result_of(lone);
}

constexpr Mistake reaching(Mistake::Reach reach, std::string_view cause,
                           Result (*make)(LoneOperator&)) {
  return {.cause = cause, .make = make, .reach = reach};
}

std::span<const Mistake> in_rounding();
std::span<const Mistake> in_arithmetic();
std::span<const Mistake> in_blocks();
std::span<const Mistake> in_geometry();
std::span<const Mistake> in_selection();

}  // namespace tosaref::mistakes
