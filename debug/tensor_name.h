#pragma once

#include "debug/walk.h"

namespace tosaref {

/// Which tensor of a run a user means.
struct TensorName {
  /// Throws a Failure unless the graph has such a tensor. It may still never be computed.
  void require_in(const Graph& graph) const;
  /// The position of this tensor among the event's outputs.
  [[nodiscard]] std::optional<Index> output_of(const Event& event, const Graph& graph) const;
  [[noreturn]] void refuse_as_not_computed() const;

  std::string name;
  std::string region;  ///< empty for the main one
  Index iteration = 0;
};

}  // namespace tosaref
