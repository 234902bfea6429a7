#pragma once

#include <functional>
#include <span>

#include "core/diagnostic.h"

namespace tosaref {

/// A step that a run has just finished. Under Options::single_step it is always one node.
struct FinishedStep {
  const Region& region;
  std::span<const NodeId> nodes;
  /// By ValueId. Those of the step's inputs and of its last node's outputs can be read.
  std::span<std::byte* const> addresses;
  bool by_kernel;
  const Failure* failure = nullptr;  ///< only under Options::survives_failures
};

using Observer = std::function<void(const FinishedStep&)>;

/// Is called often during a run, also inside long operators and loops. It may throw to stop the
/// run.
using Watchdog = std::function<void()>;

}  // namespace tosaref
