#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/dtype.h"
#include "core/shape.h"

namespace tosaref {

// The numbers are those of the file format.
enum class NanMode : std::uint32_t { unset, PROPAGATE, IGNORE };
enum class ResizeMode : std::uint32_t { unset, NEAREST, BILINEAR };
enum class Rounding : std::uint32_t { unset, SINGLE_ROUND, INEXACT_ROUND, DOUBLE_ROUND };

/// The specification's names, by number.
template <class Mode>
inline constexpr std::array<std::string_view, 0> names_of_mode;
template <>
inline constexpr std::array<std::string_view, 3> names_of_mode<NanMode>{"unset", "PROPAGATE",
                                                                        "IGNORE"};
template <>
inline constexpr std::array<std::string_view, 3> names_of_mode<ResizeMode>{"unset", "NEAREST",
                                                                           "BILINEAR"};
template <>
inline constexpr std::array<std::string_view, 4> names_of_mode<Rounding>{
    "unset", "SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"};

/// "unset" for a number that has no name.
template <class Mode>
constexpr std::string_view name_of_mode(Mode mode) {
  const auto number = static_cast<std::size_t>(mode);
  return names_of_mode<Mode>[number < names_of_mode<Mode>.size() ? number : 0];
}

using Bytes = std::vector<std::byte>;

/// Every attribute of every operator, under the specification's name. An operator's signature says
/// which of them it has.
struct Attributes {
  std::int32_t axis = 0;
  Shape kernel;
  Shape stride;
  Shape pad;  ///< before and after each spatial axis: top, bottom, left, right
  Shape out_pad;
  Shape dilation;
  Shape perms;
  DType acc_type = DType::Unknown;
  ResizeMode mode = ResizeMode::unset;
  Bytes min_val;  ///< one element of the input's type
  Bytes max_val;
  NanMode nan_mode = NanMode::unset;
  bool local_bound = false;
  bool inverse = false;
  bool round = false;
  bool scale32 = false;
  Rounding rounding_mode = Rounding::unset;
  bool per_channel = false;
  bool input_unsigned = false;
  bool output_unsigned = false;

  std::int32_t block_size = 0;
  bool allow_broadcast = false;
  std::string then_graph;  ///< the name of a region
  std::string else_graph;
  std::string cond_graph;
  std::string body_graph;
  std::string operator_name;
  std::string domain_name;
  Bytes implementation_attrs;
};

/// Calls `visit(member)` on the attribute called `name`, if there is one. The file format
/// uses the same names, so neither its reader nor its writer has code for a single operator.
template <class MaybeConstAttributes, class Visitor>
void visit_attribute(MaybeConstAttributes& attributes, std::string_view name, Visitor visit) {
#define TOSAREF_ATTRIBUTE(member) \
  if (name == #member) return visit(attributes.member)
  TOSAREF_ATTRIBUTE(axis);
  TOSAREF_ATTRIBUTE(kernel);
  TOSAREF_ATTRIBUTE(stride);
  TOSAREF_ATTRIBUTE(pad);
  TOSAREF_ATTRIBUTE(out_pad);
  TOSAREF_ATTRIBUTE(dilation);
  TOSAREF_ATTRIBUTE(perms);
  TOSAREF_ATTRIBUTE(acc_type);
  TOSAREF_ATTRIBUTE(mode);
  TOSAREF_ATTRIBUTE(min_val);
  TOSAREF_ATTRIBUTE(max_val);
  TOSAREF_ATTRIBUTE(nan_mode);
  TOSAREF_ATTRIBUTE(local_bound);
  TOSAREF_ATTRIBUTE(inverse);
  TOSAREF_ATTRIBUTE(round);
  TOSAREF_ATTRIBUTE(scale32);
  TOSAREF_ATTRIBUTE(rounding_mode);
  TOSAREF_ATTRIBUTE(per_channel);
  TOSAREF_ATTRIBUTE(input_unsigned);
  TOSAREF_ATTRIBUTE(output_unsigned);
  TOSAREF_ATTRIBUTE(block_size);
  TOSAREF_ATTRIBUTE(allow_broadcast);
  TOSAREF_ATTRIBUTE(then_graph);
  TOSAREF_ATTRIBUTE(else_graph);
  TOSAREF_ATTRIBUTE(cond_graph);
  TOSAREF_ATTRIBUTE(body_graph);
  TOSAREF_ATTRIBUTE(operator_name);
  TOSAREF_ATTRIBUTE(domain_name);
  TOSAREF_ATTRIBUTE(implementation_attrs);
#undef TOSAREF_ATTRIBUTE
}

}  // namespace tosaref
