// A graph as plain Python values, which tosaref/_graph.py wraps.
#pragma once

#include "core/graph.h"
#include "python/bindings.h"

namespace tosaref::python {

/// For each region: its name, its values, its inputs, its outputs, its nodes and its constants. The
/// last four refer to the values by position.
nb::list describe(const Graph& graph);

/// By name. `element` is the type of the node's first input.
nb::dict attributes_of(const Node& node, DType element);

/// A copy of the elements, in the type that the file gives them.
nb::tuple constant_of(const Value& value);

}  // namespace tosaref::python
