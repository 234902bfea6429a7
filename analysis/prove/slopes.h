// Which way each input element should move to raise one element of a graph. It is back-propagation
// with the roughest of derivatives, and only guides a search.
#pragma once

#include <map>

#include "core/graph.h"
#include "reference_model/run/observer.h"

namespace tosaref {

/// By ValueId, a slope for each element. Empty means zeros.
using Slopes = std::vector<std::vector<double>>;

/// A run of the main region.
struct RecordedRun {
  void add(const FinishedStep& step);

  std::vector<NodeId> order;
  std::map<ValueId, Tensor> tensors;  ///< the inputs of those nodes
};

/// Takes the slopes of some values back to the region's inputs.
void propagate_back(const Region& region, const RecordedRun& run, Slopes& slopes,
                    const Watchdog& watchdog);

}  // namespace tosaref
