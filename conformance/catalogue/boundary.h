#pragma once

// The edges of the operators' rules.

#include <span>

#include "conformance/catalogue/sketch.h"

namespace tosaref {

using Suits = bool (*)(const Operator& definition);

inline bool has_trait(const Operator& definition, Family family) { return definition.is(family); }
inline bool has_trait(const Operator& definition, Operation operation) {
  return definition.is(operation);
}
inline bool has_trait(const Operator& definition, Role role) { return definition.takes(role); }
inline bool has_trait(const Operator& definition, WeightLayout layout) {
  return definition.weight_layout == layout;
}

/// The operators that have any of these families, operations, roles or layouts.
template <auto... Traits>
bool any_with(const Operator& definition) {
  return (has_trait(definition, Traits) || ...);
}

template <Operation Computed>
bool elementwise_with(const Operator& definition) {
  return definition.is(Family::elementwise) && definition.is(Computed);
}

/// One limit of one rule. A rule with two limits has two of these.
struct Boundary {
  std::string_view rule;  ///< its bare name, which several operators may share
  /// Changes a plain sketch. With `over` 0 it is just valid, and with 1 it just breaks the rule.
  void (*edit)(Sketch& sketch, Index over);

  /// The operators that it suits, among those that have the rule. Null for all.
  Suits operators = nullptr;
  /// The rows that it suits. Unknown matches any type.
  TypeColumns types{};
  /// Whether it suits the rows with block scales, in place of those without.
  bool is_for_scales = false;
};

inline constexpr bool with_scales = true;

/// For the rules that follow from a signature. These edits keep the outputs' shapes.
const std::vector<Boundary>& signature_boundaries();

/// For the operators' own rules. After these edits the outputs' shapes are derived again.
const std::vector<Boundary>& window_boundaries();
const std::vector<Boundary>& shape_boundaries();
const std::vector<Boundary>& value_boundaries();
const std::vector<Boundary>& control_boundaries();
const std::vector<Boundary>& draft_boundaries();

/// A limit as an element's value.
constexpr double past(double limit, Index over, double direction = 1) {
  return limit + direction * static_cast<double>(over);
}

}  // namespace tosaref
