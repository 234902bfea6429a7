// Our own criterion, for results that come from several inexact operators.
#pragma once

#include <map>

#include "verif/allowance.h"
#include "verif/lineage.h"

namespace tosaref {

/// A run of an operator: its region, its node, and how often that has run before.
using StepKey = std::tuple<std::string, NodeId, Index>;

/// Gives each step of one run its key.
class StepKeys {
 public:
  StepKey next(const TrialStep& step) {
    return {step.region.name, step.id, runs_[{step.region.name, step.id}]++};
  }

 private:
  std::map<std::pair<std::string, NodeId>, Index> runs_;
};

/// What tosaref's own run has left for the estimate.
struct OwnRun {
  struct Tip {
    std::vector<Tensor> inputs;
    Tensor result;
  };

  std::vector<Tensor> results;
  std::map<StepKey, Tip> tips;  ///< the steps that can tip
  Index steps = 0;
  bool flushes = false;
};

class Estimate {
 public:
  /// Runs the trial precisely, then with noise, and then in each way that it can tip.
  Estimate(const Trial& trial, const Model& model, const OwnRun& own);

  [[nodiscard]] Judgement judge(const Tensor& found, Index result, const Lineage& lineage) const;

 private:
  void run_precisely();
  void run_with_noise(Index seed);
  /// Returns the number of ways that are worth a run.
  Index run_tipped(Index way);
  /// Of the values that each element takes in our runs, the one that is closest to the device's.
  [[nodiscard]] Tensor nearest(const Tensor& found, Index result, bool is_chosen) const;

  const Trial& trial_;
  const Model& model_;
  const OwnRun& own_;
  std::map<StepKey, std::vector<Tensor>> precise_inputs_;     ///< until they have their allowances
  std::map<StepKey, std::vector<Allowance>> tip_allowances_;  ///< for each input
  std::vector<Tensor> precise_;
  std::vector<std::vector<Tensor>> noisy_;
  std::vector<std::vector<Tensor>> tipped_;
};

}  // namespace tosaref
