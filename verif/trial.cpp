#include "verif/trial.h"

#include "ops/node.h"

namespace tosaref {

LoneOperator TrialStep::alone() const {
  LoneOperator lone = tosaref::alone(region, node, inputs, trial.options);
  if (trial.new_watchdog) lone.watchdog = trial.new_watchdog();
  return lone;
}

Session session_for(const Trial& trial, const Model& model) {
  Session session(model);
  if (trial.prepare) trial.prepare(model, session);
  if (trial.new_watchdog) session.set_watchdog(trial.new_watchdog());
  return session;
}

Model stepping_model(const Trial& trial, bool is_precise) {
  Options options = trial.options;
  options.precise = is_precise;
  options.single_step = options.survives_failures = true;
  return Model(trial.graph, options);
}

std::vector<Tensor> run_trial(const Trial& trial, const Model& model,
                              const std::function<void(const TrialStep&)>& visit) {
  Session session = session_for(trial, model);
  const Observer observer = [&](const FinishedStep& step) {
    const NodeId id = step.nodes.front();
    const Node& node = step.region.nodes[id];
    if (step.failure == nullptr && (is_constant_node(node.op) || node.outputs.empty())) return;
    visit({trial, step.region, id, node, step.tensors(node.inputs), step.tensors(node.outputs),
           step.failure});
  };
  std::vector<Tensor> results = session.run(trial.inputs, visit ? observer : Observer{});
  for (const std::string& name : trial.variables) results.push_back(session.variable(name));
  return results;
}

}  // namespace tosaref
