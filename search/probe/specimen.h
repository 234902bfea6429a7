// An operator that is shaped so that some of its outputs are dot products of the prober's choice.
#pragma once

#include <cmath>

#include "conformance/catalogue/sketch.h"
#include "quant/datapath_sum.h"

namespace tosaref {

/// The output of a graph with one. Empty if the device gives none.
using BlackBox = std::function<std::optional<Tensor>(const TestCase&)>;

/// One dot product, and what the black box has made of it.
struct Experiment {
  /// By their number in the specification's order. The rest are zeros.
  std::vector<std::optional<DatapathSum::Term>> terms;
  double bias = 0;
  double result = 0;
  bool is_nan_of_ones = false;
};

/// The sign of a zero and the payload of a NaN do not count.
inline bool is_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

class Specimen {
 public:
  /// Each `variant` has other sizes.
  Specimen(Op op, const TypeRow& row, Index variant);

  [[nodiscard]] Index length() const { return sizes.count(); }
  [[nodiscard]] bool has_weights() const { return types.weight != DType::Unknown; }
  [[nodiscard]] bool has_bias() const { return find_operator(op_)->takes(Role::bias); }
  [[nodiscard]] bool is_integer() const { return !is_floating_point(types.output); }

  /// Fills in the results. Returns false if the black box gives none.
  bool run(const BlackBox& box, std::span<Experiment> experiments) const;

  /// What that arithmetic makes of the experiment: before the output's rounding, and after it.
  [[nodiscard]] double total(const DatapathSum& arithmetic, const LanePlan& plan,
                             const Experiment& experiment) const;
  [[nodiscard]] double output(const DatapathSum& arithmetic, double total,
                              const Experiment& experiment) const;

  SumTypes types;
  /// The window's, if there is one, and then the channels that are summed.
  Shape sizes;

 private:
  [[nodiscard]] Sketch sketch_for(Index count) const;
  bool run_at_once(const BlackBox& box, std::span<Experiment> experiments) const;

  Op op_;
  const TypeRow& row_;
};

}  // namespace tosaref
