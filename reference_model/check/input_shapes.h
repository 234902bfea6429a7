#pragma once

// A graph may have dynamic sizes or ranks. Those of its inputs come from outside, and the check
// derives the rest.

#include <map>

#include "core/graph.h"
#include "schema/files.h"

namespace tosaref {

using InputShapes = std::map<std::string, Shape>;

bool has_dynamic_inputs(const Graph& graph);

/// Throws a Failure for a shape that the declaration rules out.
void require_allowed(const Value& input, const Shape& shape);

/// Throws one for that, and for a name that is no input's.
void set_input_shapes(Graph& graph, const InputShapes& shapes);

}  // namespace tosaref
