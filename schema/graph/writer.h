#pragma once

#include "core/graph.h"

namespace tosaref {

enum class ConstantPlacement {
  automatic,  ///< inside the flatbuffer, unless that would pass its limit of 2 GB
  outside,    ///< after the flatbuffer
};

Buffer serialize_graph(const Graph& graph, ConstantPlacement = ConstantPlacement::automatic);

}  // namespace tosaref
