// Our own criterion, for results that come from several inexact operators.
#pragma once

#include <map>

#include "verif/lineage.h"
#include "verif/tipping.h"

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

  Judgement judge(const Tensor& found, Index result, const Lineage& lineage);

 private:
  using Results = std::vector<Tensor>;
  /// Is called in place of the noise for a step that can tip.
  using AtTip = std::function<void(const TrialStep&, const StepKey&, const OwnRun::Tip& ours)>;

  void run_precisely();
  Results run_with_noise(Index seed, double gain, const AtTip& at_tip);
  void sample_noise(Index seed);
  /// Two runs with loud noise, one the opposite of the other. They show which elements can move at
  /// all.
  void sample_loud_noise();
  /// Returns the number of ways that are worth a run.
  Index run_tipped(Index way);

  /// Of the values that each element takes in our runs, the one that is closest to the device's.
  [[nodiscard]] Tensor nearest(const Tensor& found, Index result, bool is_chosen) const;
  /// Lowers the limits of the elements that are further off than loud noise takes them.
  void cap_by_reach(Allowance& allowance, const Tensor& found, const Tensor& expected,
                    Index result);
  /// Says so if more integers have tipped than noise explains.
  void check_rate(Judgement& judgement, const Tensor& found, Index result);

  const Trial& trial_;
  const Model& model_;
  const OwnRun& own_;
  std::map<StepKey, Noise> noises_;
  std::map<StepKey, Results>
      precise_inputs_;  ///< of the steps that can tip, until they have their leeway
  std::map<StepKey, Leeway> leeways_;
  Results precise_;
  std::vector<Results> noisy_;
  std::vector<Results> tipped_;
  Index ways_ = 0;
  std::vector<std::vector<double>>
      reach_;  ///< by result and element: the largest change under loud noise
  Index loud_pairs_ = 0;
};

}  // namespace tosaref
