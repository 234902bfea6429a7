#pragma once

#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// Applies every rule to every region. A broken rule goes into `diagnostics`, and is not thrown.
CheckedGraph check_graph(Graph graph, Options options);

}  // namespace tosaref
