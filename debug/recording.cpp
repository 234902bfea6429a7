#include "debug/recording.h"

namespace tosaref {

const Recorded& Recording::add(const Moment& moment) {
  Recorded recorded{moment};
  for (Index i : range(std::ssize(moment.inputs))) {
    const std::optional<Link>& source = moment.sources[i];
    const auto known = source ? events.find(source->event) : events.end();
    const bool is_held = known != events.end() && !known->second.results.empty();
    recorded.inputs.push_back(is_held ? known->second.results[source->output]
                                      : moment.inputs[i].copy());
  }
  for (const Tensor& result : moment.results) recorded.results.push_back(result.copy());
  if (moment.failure != nullptr) recorded.failure = *moment.failure;
  return events.emplace(moment.number, std::move(recorded)).first->second;
}

LoneOperator Recorded::alone(const Subject& subject) const {
  return tosaref::alone(subject, *this, inputs);
}

LoneOperator alone(const Subject& subject, const Event& event, const std::vector<Tensor>& inputs) {
  const Node& node = event.region->nodes[event.node];
  const bool only_copies = is_of(node.op, Family::variable) && is_of(node.op, Operation::copy);
  const Op op = only_copies ? Op::IDENTITY : node.op;
  std::vector<TensorType> outputs;
  for (const Value* output : values_of(*event.region, event.outputs))
    outputs.push_back(output->type);
  LoneOperator lone(op, inputs, outputs, node.attributes());
  const Options& options = subject.model.options();
  lone.options = {.level = level_none,
                  .has_draft_tolerances = options.has_draft_tolerances,
                  .limits = options.limits,
                  .plugin = options.plugin,
                  .engine = options.engine,
                  .instruction_set = options.instruction_set,
                  .threads = options.threads};
  return lone;
}

}  // namespace tosaref
