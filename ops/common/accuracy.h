#pragma once

// The pieces from which operators state their precision requirements.

#include <deque>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "ops/operator.h"

namespace tosaref {

inline Accuracy within_ulps(double count) { return {.mode = Accuracy::ulps, .ulp = count}; }

inline Accuracy correctly_rounded(const Arguments& /*op*/) { return within_ulps(0.5); }

/// ADD, SUB and MUL.
inline Accuracy arithmetic_accuracy(const Arguments& op) {
  Accuracy accuracy = correctly_rounded(op);
  if (op.output().dtype() == DType::Bf16) accuracy.draft_slack = Accuracy::whole_ulp;
  return accuracy;
}

/// The specification's exp_err_base, which the bounds of EXP, TANH and POW build on.
inline double exp_error_base(const Arguments& op) {
  return op.output().value().declared_dtype() == DType::Fp32 ? 3 : 1;
}

/// tosa_reference_check_dotproduct, for an operator that sums in the type `accumulator`.
Accuracy dot_product_accuracy(const Arguments& op, DType accumulator);

/// The same for a convolution or a matrix product.
Accuracy product_accuracy(const Arguments& op);

/// The inputs of a precise run, with the first few replaced by their absolute values. Each of those
/// is at least its type's smallest normal number, and has any scale multiplied in.
class Magnitudes {
 public:
  Magnitudes(const Call& op, Index count);

  /// Fills the outputs of `op` from these inputs.
  void run(const Call& op, Loops loops) const;

  [[nodiscard]] std::span<double> of(Index input) const {
    return {inputs_[input].elements<double>(), static_cast<std::size_t>(inputs_[input].count())};
  }

  /// Raises every element of the first `count` inputs to the largest among them, as the
  /// specification does without local_bound.
  void level_out(Index count) const;

 private:
  std::deque<Value> magnitudes_;
  std::vector<Operand> inputs_;
};

/// The bounds of a dot product: the same sum, over the magnitudes of the first `Count` inputs.
template <Index Count>
void sum_of_magnitudes(Call& op, const PreciseRun& precise) {
  Magnitudes(op, Count).run(op, precise.loops);
}

}  // namespace tosaref
