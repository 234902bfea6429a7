#pragma once

// A graph may have dynamic sizes or ranks. Those of its inputs come from outside, and the check
// derives the rest.

#include <map>

#include "core/graph.h"
#include "schema/files.h"

namespace tosaref {

using InputShapes = std::map<std::string, Shape>;

bool has_dynamic_inputs(const Graph& graph);

/// Throws a Failure for a name that is no input's, or a shape that the declaration rules out.
void set_input_shapes(Graph& graph, const InputShapes& shapes);

/// The type of a tensor that is read from this .npy file, after `skipped` leading axes. What is
/// dynamic comes from the file.
TensorType type_in_file(const Path& path, const Value& value, Index skipped = 0);

}  // namespace tosaref
