#pragma once

// How an operator is described: its signature, its rules and its loops.

#include <array>
#include <limits>
#include <string_view>
#include <vector>

#include "core/accuracy.h"
#include "ops/call.h"
#include "ops/type_row.h"

namespace tosaref {

/// An argument's element type: a column of the type rows, a fixed type, or any tensor type.
struct ElementType {
  constexpr ElementType() = default;
  constexpr ElementType(const char* column) : column(column) {}
  constexpr ElementType(DType fixed) : fixed(fixed) {}

  std::string_view column;
  DType fixed = DType::Unknown;
  bool is_unscaled = false;
};

/// access_elem_type: the column's type, or fp32 where that is block-scaled.
constexpr ElementType unscaled(const char* column) {
  ElementType type(column);
  type.is_unscaled = true;
  return type;
}

/// The type of an argument, given that of its column.
inline DType type_in(const ElementType& type, DType column) {
  return type.is_unscaled && is_block_scaled(column) ? DType::Fp32 : column;
}

inline constexpr ElementType any_type;

/// The level limits every rank as well.
struct Ranks {
  Index least = 0;
  Index most = std::numeric_limits<Index>::max();
};

constexpr Ranks rank(Index exactly) { return {exactly, exactly}; }
constexpr Ranks rank_from(Index least) { return {.least = least}; }

struct Argument {
  std::string_view name;
  ElementType type;
  Ranks ranks;
  bool is_list = false;      ///< takes all the remaining operands
  bool is_scalar = false;    ///< has shape [1]
  bool is_constant = false;  ///< a compile-time constant, unless the device has EXT-DYNAMIC
  bool is_variable = false;  ///< stands for the specification's `name` attribute
  bool is_optional = false;  ///< present exactly in the rows that have a type in its column
};

/// The argument of the operand at `position`, where a node has `count` of them.
const Argument& argument_at(const std::vector<Argument>& arguments, Index position, Index count);

/// The second tensor of a list that has values, and may have their scales.
constexpr Argument optional_scales(std::string_view name, Ranks ranks = {}) {
  return {.name = name, .type = "scale_t", .ranks = ranks, .is_optional = true};
}

constexpr Argument tensor_list(std::string_view name, ElementType type = {}, Ranks ranks = {}) {
  return {name, type, ranks, /*is_list=*/true};
}
constexpr Argument constant_scalar(std::string_view name, ElementType type) {
  return {.name = name, .type = type, .ranks = rank(1), .is_scalar = true, .is_constant = true};
}
constexpr Argument constant_vector(std::string_view name, ElementType type) {
  return {.name = name, .type = type, .ranks = rank(1), .is_constant = true};
}
constexpr Argument constant_shape(std::string_view name) {
  return constant_vector(name, DType::Size);
}

constexpr Argument variable_argument(ElementType type = {}) {
  return {.name = "variable", .type = type, .is_variable = true};
}

/// A member of Attributes that the operator uses.
struct AttributeUse {
  constexpr AttributeUse(const char* name, Index length = 0) : name(name), length(length) {}

  std::string_view name;
  Index length;  ///< of a list; 0 where the rules decide
};

using Shapes = std::vector<Shape>;

/// A node that has just run in precise mode.
struct PreciseRun {
  Loops loops;
  std::span<const Operand> results;
};

struct Operator {
  std::vector<Argument> inputs;
  std::vector<AttributeUse> attributes;
  std::vector<Argument> outputs;
  /// The names of the rows' columns. The acc_type attribute, if there is one, fills "acc_t".
  std::vector<std::string_view> columns;
  Rows rows;
  /// Each rule that `check` or the loops can report, beyond those that the signature implies.
  std::vector<Rule> rules;
  /// Applies the rules to operands that match the signature, and returns the outputs' shapes. It
  /// returns none after an error, or where the rules themselves compare the outputs.
  Shapes (*check)(Check& op);

  /// The specification's precision requirement, given all the inputs' values. Null means exact.
  Accuracy (*accuracy)(const Arguments& op) = nullptr;
  /// For a requirement that depends on the element: fills the outputs of `op` with its bounds.
  void (*bounds)(Call& op, const PreciseRun& precise) = nullptr;
  /// What the attributes ask of a device, beyond the type row.
  Features (*needs)(const Attributes& attributes) = nullptr;
};

/// Each operator's file specialises this.
template <Op>
Operator define();

/// Null for a number that is no operator's.
const Operator* find_operator(Op op);

/// Whether the operator's `accuracy` and `bounds` apply. Integer results are exact, unless
/// INEXACT_ROUND makes them.
bool may_be_inexact(const Arguments& op);

/// Every operator that find_operator() knows.
std::vector<Op> all_operators();

}  // namespace tosaref
