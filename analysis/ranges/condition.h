#pragma once

#include <string_view>
#include <vector>

#include "analysis/interval.h"
#include "core/rule.h"

namespace tosaref {

/// What one REQUIRE asks of one node, at the cell where it comes nearest to failing.
struct Condition {
  static constexpr Index whole_node = -1;

  /// How far `found` stays inside `allowed`. It is negative if the rule may break.
  [[nodiscard]] double margin() const;
  [[nodiscard]] bool holds() const { return margin() >= 0; }

  const Rule* rule;
  std::string_view subject;  ///< what is bounded or, without bounds, what may happen
  Interval found;
  Interval allowed;
  bool forbids_zero = false;
  bool has_bounds = true;
  Index operand = whole_node;  ///< the position of the one input that decides it
  /// In the grid of that input, or else of the output.
  Shape grid;
  Index cell = 0;
};

/// Adds the condition, or lets it replace a safer one with its rule and subject.
void keep_worst(std::vector<Condition>& conditions, const Condition& condition);

/// A condition without bounds, which holds unless `may_happen`.
Condition unless(bool may_happen, const Rule& rule, std::string_view what);

inline constexpr Rule fits_accumulator{
    Verdict::unpredictable, "analysis.accumulator_bits",
    "every integer sum, with its partial sums and its bias, fits the narrower accumulator"};

}  // namespace tosaref
