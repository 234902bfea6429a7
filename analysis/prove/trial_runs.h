// Runs of a graph that watch how near one condition comes to failing.
#pragma once

#include "analysis/prove/part.h"
#include "analysis/prove/slopes.h"
#include "analysis/ranges/transfer.h"

namespace tosaref {

/// A condition that the ranges leave open.
struct Doubt {
  NodePlace place;
  Condition condition;
};

struct Attempt {
  std::vector<Tensor> inputs;
  Index runs = 1;  ///< of the same inputs, with the variables carried
};

struct Closeness {
  [[nodiscard]] double margin() const { return nearest ? nearest->margin() : unbounded; }

  bool breaks_rule = false;  ///< any, at any node
  bool is_complete = true;   ///< false if anything has stopped the run
  std::optional<Condition> nearest;
};

class TrialRuns {
 public:
  TrialRuns(const CheckedGraph& checked, const Doubt& doubt, const TransferOptions& options);

  /// From the graph's initial variables. If a rule breaks, `attempt.runs` becomes the number of the
  /// run that broke it.
  Closeness run(Attempt& attempt, RecordedRun* recording = nullptr);

  [[nodiscard]] const Region& main() const { return model_.graph().regions.front(); }
  /// Null if it is in a subgraph.
  [[nodiscard]] const Node* node() const {
    return place_.region == 0 ? &main().nodes[place_.node] : nullptr;
  }

 private:
  void observe(const FinishedStep& step, Closeness& closeness) const;

  NodePlace place_;
  const Condition& condition_;
  const TransferOptions& options_;
  Model model_;
  Session session_;
};

}  // namespace tosaref
