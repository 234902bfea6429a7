#pragma once

#include <functional>
#include <span>

#include "core/diagnostic.h"

namespace tosaref {

/// A step that a run has just finished. Under Options::single_step it is always one node.
struct FinishedStep {
  /// In the run's own memory.
  [[nodiscard]] Tensor tensor(ValueId id) const;
  [[nodiscard]] std::vector<Tensor> tensors(std::span<const ValueId> ids) const;

  const Region& region;
  std::span<const NodeId> nodes;
  /// By ValueId. Those of the step's inputs and of its last node's outputs can be read.
  std::span<std::byte* const> addresses;
  bool is_alias;  ///< it only renames its input
  bool by_kernel;
  const Failure* failure = nullptr;  ///< only under Options::survives_failures
};

using Observer = std::function<void(const FinishedStep&)>;

/// Follows control flow, between the steps that an Observer sees.
struct CallObserver {
  std::function<void(const Region&, const Node&)> on_call;  ///< before a COND_IF or a WHILE_LOOP
  std::function<void(const Region&)> on_return;             ///< after each run of a subgraph
};

/// Is told of each read of a variable that has no value, which then gives zeros.
using UnwrittenReadHandler = std::function<void(const Value& variable)>;

/// Is called often during a run, also inside long operators and loops. It may throw to stop the
/// run.
using Watchdog = std::function<void()>;

}  // namespace tosaref
