#include "debug/recording.h"

namespace tosaref {

const Recorded& Recording::add(const Moment& moment) {
  Recorded recorded{moment};
  for (Index i : range(std::ssize(moment.inputs))) {
    const std::optional<Link>& source = moment.sources[i];
    const auto known = source ? events.find(source->event) : events.end();
    const bool is_held = known != events.end() && !known->second.results.empty();
    // A constant stays where the graph has it.
    const Value& value = moment.region->values[moment.region->nodes[moment.node].inputs[i]];
    const bool lasts = moment.inputs[i].data.data() == value.data.data();
    recorded.inputs.push_back(is_held ? known->second.results[source->output]
                              : lasts ? moment.inputs[i]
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
  return alone(*event.region, event.region->nodes[event.node], inputs, subject.model.options());
}

}  // namespace tosaref
