#pragma once

// How an operator is described: its signature, its rules and its loops.

#include <array>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/accuracy.h"
#include "core/description.h"
#include "core/versions.h"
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
  [[nodiscard]] constexpr bool allow(Index rank) const { return least <= rank && rank <= most; }

  Index least = 0;
  Index most = std::numeric_limits<Index>::max();
};

constexpr Ranks rank(Index exactly) { return {exactly, exactly}; }
constexpr Ranks rank_from(Index least) { return {.least = least}; }

/// The values of an argument that break none of the operator's rules.
struct Legal {
  std::string_view text;  ///< for the manual
  LegalValues (*values)(const Arguments& op, const Operand& operand);
  const Rule* rule = nullptr;  ///< the one that other values break, where the operator has several
};

struct Argument {
  std::string_view name;
  ElementType type;
  Ranks ranks;
  Role role = Role::data;
  const Legal* legal = nullptr;  ///< for values that do not decide a shape; null if all are legal
  std::optional<Ranks> ranks_in_1_0;  ///< where the draft has widened them
  bool is_list = false;               ///< takes all the remaining operands
  bool is_scalar = false;             ///< has shape [1]
  bool is_constant = false;  ///< a compile-time constant, unless the device has EXT-DYNAMIC
  bool is_optional = false;  ///< present exactly in the rows that have a type in its column
};

/// The argument of the operand at `position`, where a node has `count` of them.
const Argument& argument_at(const std::vector<Argument>& arguments, Index position, Index count);

inline constexpr Ranks any_rank;

/// The second tensor of a list that has values, and may have their scales.
constexpr Argument optional_scales(std::string_view name, Ranks ranks = {}) {
  return {
      .name = name, .type = "scale_t", .ranks = ranks, .role = Role::scale, .is_optional = true};
}

constexpr Argument tensor_list(std::string_view name, ElementType type = {}, Ranks ranks = {}) {
  return {.name = name, .type = type, .ranks = ranks, .is_list = true};
}

constexpr Argument constant_vector(std::string_view name, ElementType type, Role role,
                                   const Legal* legal = nullptr) {
  return {.name = name,
          .type = type,
          .ranks = rank(1),
          .role = role,
          .legal = legal,
          .is_constant = true};
}

constexpr Argument constant_scalar(std::string_view name, ElementType type, Role role,
                                   const Legal* legal = nullptr) {
  Argument argument = constant_vector(name, type, role, legal);
  argument.is_scalar = true;
  return argument;
}

constexpr Argument constant_shape(std::string_view name, Role role = Role::data) {
  return constant_vector(name, DType::Size, role);
}

constexpr Argument variable_argument(ElementType type = {}) {
  return {.name = "variable", .type = type, .role = Role::variable};
}

/// A member of Attributes that the operator uses.
struct AttributeUse {
  constexpr AttributeUse(const char* name, Index length = 0) : name(name), length(length) {}

  std::string_view name;
  Index length;             ///< of a list; 0 where the rules decide
  std::string_view column;  ///< set if its bytes are one element of that column's type
  /// Where they differ from the operator's. Older files lack such an attribute, and it then has its
  /// default.
  Versions versions;
};

constexpr AttributeUse draft_attribute(const char* name) {
  AttributeUse use(name);
  use.versions = since_1_1;
  return use;
}

constexpr AttributeUse element_attribute(const char* name, std::string_view column) {
  AttributeUse use(name);
  use.column = column;
  return use;
}

using Shapes = std::vector<Shape>;

/// A node that has just run in precise mode.
struct PreciseRun {
  Loops loops;
  std::span<const Operand> results;
};

struct Operator {
  [[nodiscard]] bool is(Family other) const { return family == other; }
  [[nodiscard]] bool is(Operation other) const { return operation == other; }

  /// Whether an input has the role, or an output.
  [[nodiscard]] bool takes(Role role) const;
  [[nodiscard]] bool gives(Role role) const;

  [[nodiscard]] bool takes_list() const { return !inputs.empty() && inputs.back().is_list; }
  [[nodiscard]] bool has_attribute(std::string_view name) const;
  [[nodiscard]] bool can_break(const Rule& rule) const;

  /// Whether several of its inputs are broadcast to one shape.
  [[nodiscard]] bool broadcasts() const;

  /// Whether a kernel slides over its input: a pool or a convolution.
  [[nodiscard]] bool has_window() const {
    return is(Family::window) || (is(Family::product) && !is(Operation::matrix_product));
  }

  Family family;
  Operation operation = Operation::other;
  WeightLayout weight_layout = WeightLayout::none;
  /// Elementwise: as one operand moves within the negative or the positive numbers, the result only
  /// rises or only falls. Its extremes are therefore at the ends of a range, or next to zero. An
  /// integer product that wraps is the exception.
  bool is_monotone = false;
  Versions versions;

  std::vector<Argument> inputs;
  std::vector<AttributeUse> attributes;
  std::vector<Argument> outputs;
  /// The names of the rows' columns. The acc_type attribute, if there is one, fills "acc_t".
  std::vector<std::string_view> columns;
  Rows rows;
  /// Each rule that `check` or the loops can report, beyond those that the signature implies.
  Rules rules;
  /// Applies the rules to operands that match the signature, and returns the outputs' shapes. It
  /// returns none after an error, or where the rules themselves compare the outputs.
  Shapes (*check)(Check& op);

  /// The specification's precision requirement, given all the inputs' values. Null means exact.
  Accuracy (*accuracy)(const Arguments& op) = nullptr;
  /// For a requirement that depends on the element: fills the outputs of `op` with its bounds.
  void (*bounds)(Call& op, const PreciseRun& precise) = nullptr;
  /// Whether the specification has a table of its results for zeros and infinities.
  bool has_special_value_table = false;

  /// What the attributes ask of a device, beyond the type row.
  Features (*needs)(const Attributes& attributes) = nullptr;
};

/// Null for a number that is no operator's.
const Operator* find_operator(Op op);

/// Whether the operator's `accuracy` and `bounds` apply. Integer results are exact, unless
/// INEXACT_ROUND makes them.
bool may_be_inexact(const Arguments& op);

/// Every operator that find_operator() knows.
std::vector<Op> all_operators();

}  // namespace tosaref
