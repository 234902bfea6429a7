#pragma once

// Reads a TOSA flatbuffer into a Graph.

#include "core/graph.h"

namespace tosaref {

/// The bytes must be aligned to 8. Constants point into them.
Graph read_flatbuffer(Buffer file);

}  // namespace tosaref
