// A dot product as a datapath makes it. Every number is held in a double, which holds each operand,
// product and accumulator exactly.
#pragma once

#include <functional>
#include <span>

#include "quant/rounding.h"

namespace tosaref {

/// Which lane takes each term, and how the lanes are joined.
struct LanePlan {
  struct Lane {
    std::int32_t end;  ///< in `terms`
    /// How many waiting partial sums, latest first, are added to this lane when it ends.
    std::int32_t joins;
  };

  /// `sizes` are those of the sum's axes, in the specification's order: the window's, if any, and
  /// then the channels.
  LanePlan(const SumPath& path, const Shape& sizes);

  /// Their numbers in the specification's order, lane after lane.
  std::vector<std::int32_t> terms;
  std::vector<Lane> lanes;
};

/// The element types of a node with sums. `weight` is Unknown where it has none.
struct SumTypes {
  DType input;
  DType weight;
  DType accumulator;
  DType output;
};

/// The arithmetic of one node.
class DatapathSum {
 public:
  struct Term {
    double input;
    double weight;
  };
  /// Gives a term by its number. Nothing for one in padding that is skipped.
  using Terms = std::function<std::optional<Term>(Index)>;

  struct Total {
    double value;
    bool has_overflowed = false;  ///< an integer accumulator has wrapped or saturated
  };

  DatapathSum(const SumPath& path, const SumTypes& types);

  /// The accumulator after the last term, and after the bias unless that follows the rounding.
  [[nodiscard]] Total sum(const LanePlan& plan, const Terms& terms,
                          std::optional<double> bias) const;

  /// An integer total that is wider than the operator's accumulator wraps or saturates once more.
  [[nodiscard]] Total narrowed(Total total) const;

  /// Rounds a total to the output's type, and adds a bias that follows the rounding. An integer
  /// stays as it is.
  [[nodiscard]] double output(double total, std::optional<double> bias) const;
  /// The same for the mean of `count` terms.
  [[nodiscard]] double mean(double total, Index count, double output_zp) const;

  /// Stores such an element, with the datapath's own NaN.
  void store(std::byte* data, Index offset, double element) const;

  [[nodiscard]] bool is_integer() const { return path.integer_bits > 0; }
  /// Whether the bias goes into the accumulator at that moment.
  [[nodiscard]] bool adds_bias(SumPath::Bias when) const;
  /// As it enters the accumulator.
  [[nodiscard]] double accumulated_bias(double bias) const;

  const SumPath path;
  const SumTypes types;
  const Rounder accumulator;
  const Rounder product;
  /// The least normal number of each factor's type.
  const double input_min;
  const double weight_min;

 private:
  [[nodiscard]] double add(double a, double b, bool& has_overflowed) const;
  [[nodiscard]] double fitted(double sum, int bits, bool& has_overflowed) const;
  [[nodiscard]] double add_product(double sum, Term term, bool& has_overflowed) const;
  [[nodiscard]] double add_block(double sum, std::span<const Term> terms) const;
  [[nodiscard]] double flushed(double operand, double normal_min) const;

  Rounder output_;
};

}  // namespace tosaref
