#pragma once

#include <vector>

#include "core/accuracy.h"
#include "core/graph.h"
#include "reference_model/options.h"

namespace tosaref {

/// A graph in memory, with all that it takes to run it and to judge the result.
struct TestCase {
  Graph graph;
  std::vector<Tensor> inputs;
  Accuracy accuracy;  ///< of each output
  Options options;
  /// False where one `accuracy` does not suit all outputs. The judge then finds each one's own.
  bool states_accuracy = true;
};

}  // namespace tosaref
