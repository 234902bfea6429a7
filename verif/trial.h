// What a device was asked to run, and a way to run it one operator at a time.
#pragma once

#include "reference_model/lone_operator.h"

namespace tosaref {

struct Trial {
  Graph graph;
  Options options;
  std::vector<Tensor> inputs;
  /// A device's results are the outputs, and then these variables.
  std::vector<std::string> variables;
  /// Sets the variables before a run. It may be empty.
  std::function<void(const Model&, Session&)> prepare;
  /// Gives each of our runs its watchdog. It may be empty.
  std::function<Watchdog()> new_watchdog;
};

/// An operator that has just run. The tensors are the run's own memory.
struct TrialStep {
  [[nodiscard]] LoneOperator alone() const;

  const Trial& trial;
  const Region& region;
  NodeId id;
  const Node& node;
  std::vector<Tensor> inputs;
  /// A visitor that writes these changes the rest of the run.
  std::vector<Tensor> results;
  const Failure* failure;  ///< if set, the results are zeros
};

Session session_for(const Trial& trial, const Model& model);

/// The model on which run_trial() can show every operator.
Model stepping_model(const Trial& trial, bool is_precise = false);

/// Returns the results. A visitor sees all operators with a result but the constants.
std::vector<Tensor> run_trial(const Trial& trial, const Model& model,
                              const std::function<void(const TrialStep&)>& visit = {});

}  // namespace tosaref
