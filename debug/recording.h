#pragma once

// Keeps events of a run, so that their operators can run again alone.

#include <map>

#include "debug/walk.h"
#include "reference_model/lone_operator.h"

namespace tosaref {

/// An event with copies of its tensors.
struct Recorded : Event {
  /// The operator on these inputs, to be run alone.
  [[nodiscard]] LoneOperator alone(const Subject& subject) const;

  std::vector<Tensor> inputs;
  std::vector<Tensor> results;
  std::optional<Failure> failure;
};

/// By event number. A tensor that several of them use is held once.
class Recording {
 public:
  const Recorded& add(const Moment& moment);
  void add_without_tensors(const Event& event) { events.emplace(event.number, Recorded{event}); }
  std::map<Index, Recorded> events;
};

/// The same as Recorded::alone(), on the run's own memory.
LoneOperator alone(const Subject& subject, const Event& event, const std::vector<Tensor>& inputs);

}  // namespace tosaref
