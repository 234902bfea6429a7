// The one judge of a device's results for a graph. docs/judging.md has its criteria.
#pragma once

#include <memory>

#include "verif/requirement.h"
#include "verif/trial.h"

namespace tosaref {

class GraphJudge {
 public:
  /// Runs the graph. Throws a Failure unless its verdict is valid.
  explicit GraphJudge(Trial trial);
  GraphJudge(GraphJudge&& other) noexcept;
  ~GraphJudge();

  /// tosaref's results: the outputs, and then the variables.
  [[nodiscard]] const std::vector<Tensor>& ours() const;

  /// The operator that gives a result from operands that are exact. Null if there is none.
  [[nodiscard]] const LoneOperator* sole_operator(Index result) const;
  /// Whether the specification has no bound for a result, so that the tolerance is ours.
  [[nodiscard]] bool is_estimated(Index result) const;

  /// One of a device's results, which have the types of ours.
  Judgement judge(const std::vector<Tensor>& results, Index result, const StockTerms& terms = {});

 private:
  class Basis;
  std::unique_ptr<Basis> keeping_;
  std::unique_ptr<Basis> flushing_;  ///< the same for a device that flushes subnormals
  bool has_tried_flushing_ = false;
};

}  // namespace tosaref
