// Tests whether two graphs mean the same.
#pragma once

#include "reference_model/session.h"
#include "verif/graph_judge.h"

namespace tosaref {

class Comparison {
 public:
  /// Throws a Failure unless the two take the same inputs.
  Comparison(Graph first, Graph second, Options options, bool is_bit_exact);

  struct Outcome {
    enum Kind { agrees, is_skipped, differs };
    Kind kind = agrees;
    std::string text;  ///< why it is skipped, or how it differs
  };

  /// `inputs` are in the first graph's order. Each run starts from the graphs' initial variables.
  Outcome on(const std::vector<Tensor>& inputs);

  /// The first graph, with the shapes of the latest inputs.
  [[nodiscard]] const Trial& first() const { return first_.trial; }

  /// Over the inputs that have agreed: the largest RMS difference in a result, as a share of its
  /// RMS value. Empty if they have agreed in every bit.
  [[nodiscard]] std::optional<double> largest_tolerated() const { return largest_tolerated_; }

 private:
  struct Side {
    /// Returns the faults of a run whose result is unpredictable. Any other fault is thrown.
    std::vector<Diagnostic> run(const std::vector<Tensor>& inputs);

    Graph declared;
    Trial trial;
    std::optional<Model> model;
    std::vector<Tensor> results;
  };

  struct Disagreement {
    Index result;
    Judgement judgement;
  };
  /// `results` have the types of the trial's own, which are `ours`.
  [[nodiscard]] std::optional<Disagreement> first_disagreement(
      const Trial& trial, const std::vector<Tensor>& ours,
      const std::vector<Tensor>& results) const;
  [[nodiscard]] std::string first_tensor_that_differs() const;

  Side first_;
  Side second_;
  bool is_bit_exact_;
  std::optional<double> largest_tolerated_;
};

}  // namespace tosaref
