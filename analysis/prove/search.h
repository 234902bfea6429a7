// The search for an input that breaks a condition which the ranges leave open.
#pragma once

#include "analysis/prove/input_space.h"
#include "analysis/prove/trial_runs.h"

namespace tosaref {

/// Its stages may come in any order, and again. Each ends early with a counterexample.
class Search {
 public:
  /// What one search leaves for the next on its condition.
  struct Best {
    Attempt attempt;
    double margin = unbounded;
    Index enumerated = 0;
    /// The input elements that have a slope, each after its input.
    std::vector<std::pair<Index, Index>> support;
  };

  Search(const CheckedGraph& checked, const Doubt& doubt, const InputSpace& space,
         const TransferOptions& options, Random& random, Best& best);

  /// Moves each input element to the end that the signs of the weights call for.
  void follow_signs();
  void try_ends();
  /// Changes a few elements at a time, and keeps what brings the condition nearer to failing.
  void climb(Index steps);

  /// How many inputs decide the condition. Endless where they cannot all be tried.
  [[nodiscard]] double count_inputs() const;
  /// Tries them all. Returns true if the condition holds for each.
  bool exhaust();

  std::function<void()> on_run;
  std::optional<Attempt> counterexample;

 private:
  /// Keeps the attempt, if it is the best so far.
  void judge(Attempt attempt, RecordedRun* recording = nullptr);

  /// Pushes an element of the condition's tensor up, or down for a direction of -1.
  void push(Index element, double direction);
  [[nodiscard]] ValueId watched() const;
  [[nodiscard]] const Shape& watched_shape() const;

  const Condition& condition_;
  const InputSpace& space_;
  const Watchdog& watchdog_;
  Random& random_;
  TrialRuns runs_;
  bool has_variables_;
  std::vector<Index> deciding_;  ///< the inputs that the condition depends on
  Best& best_;
};

}  // namespace tosaref
