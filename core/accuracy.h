#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "core/shape.h"

namespace tosaref {

/// How close a result must be to that of a precise run. The names are those of a test descriptor's
/// meta.compliance, and docs/verifying.md gives each mode's formula.
struct Accuracy {
  enum Mode {
    exact,
    ulps,
    dot_product,
    abs_error,
    max_relative,
    reduce_product,
    precomputed,
    fp_special,
    rescale_inexact,
    from_block,
  };
  static constexpr std::array<std::string_view, 10> mode_names{
      "EXACT",          "ULP",         "DOT_PRODUCT", "ABS_ERROR",       "MAX_RELATIVE",
      "REDUCE_PRODUCT", "PRECOMPUTED", "FP_SPECIAL",  "RESCALE_INEXACT", "FROM_BLOCK"};

  /// Where the 1.1 draft's limit differs from that of 1.0.2.
  enum Slack {
    no_slack,
    exact_copy,     ///< RESIZE's NEAREST must be exact
    whole_ulp,      ///< bf16 sums and products may round either way
    fp32_inputs,    ///< an fp32 dot product may be made of three in bf16
    narrow_inputs,  ///< an fp32 sum of products of 8-bit operands may drop ten bits
    any_order,      ///< a product may overflow or underflow on the way
  };

  /// Whether the check reads a tensor of bounds besides the precise result.
  [[nodiscard]] bool needs_bounds() const {
    if (mode == reduce_product) return allows_any_order;
    return mode != exact && mode != ulps && mode != max_relative;
  }

  /// No descriptor says which check REDUCE_PRODUCT has. It is the draft's if there are bounds.
  [[nodiscard]] Accuracy given_bounds(bool has_bounds) const {
    Accuracy changed = *this;
    changed.allows_any_order = has_bounds;
    return changed;
  }

  /// ksb is the specification's length of a dot product, with its bias. Both error bounds follow
  /// from it.
  void set_ksb(Index value) {
    ksb = value;
    abs_bound = 2 * value;
    variance_error_bound = 4 * 0.4 * static_cast<double>(value);
  }

  void add_draft_slack() {
    const Index dropped = std::min<Index>(ksb, 64);
    if (draft_slack == exact_copy) mode = exact;
    if (draft_slack == whole_ulp) ulp = 1;
    if (draft_slack == any_order) allows_any_order = true;
    if (draft_slack == fp32_inputs) abs_bound = 3 * 2 * ksb;
    if (draft_slack == narrow_inputs) {
      abs_bound = 2 * std::max(ksb, dropped << 10);
      variance_error_bound = 4 * 0.4 * static_cast<double>(std::max(ksb, dropped << 20));
    }
  }

  Mode mode = exact;

  // ulps
  double ulp = 0;
  std::optional<double> ulp_lower;  ///< towards zero, where that differs

  // dot_product
  Index data_set = 0;
  Index ksb = 0;
  Index abs_bound = 0;
  double variance_error_bound = 0;

  // abs_error
  double base_bound = 0;
  double lower_bound = 0;
  double normal_divisor = 1;
  bool bound_as_magnitude = false;
  double max_compare = 0;

  // max_relative
  double max = 0;
  double scale = 0;
  double ulp_bound = 0;

  // reduce_product
  Index n = 0;
  bool allows_any_order = false;

  // rescale_inexact
  bool unsigned_data = false;

  // In no descriptor.
  Slack draft_slack = no_slack;
  bool is_conversion = false;  ///< between floats, for which CAST has rules beyond its ULPs
  /// Where Arm's verifier only approximates the specification, the check follows the latter.
  bool follows_specification = false;

  bool operator==(const Accuracy&) const = default;
};

}  // namespace tosaref
