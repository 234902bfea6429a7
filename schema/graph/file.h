// The flatbuffer of schema/tosa.fbs, and its JSON form.
#pragma once

#include <string>

#include "core/graph.h"
#include "schema/files.h"
#include "schema/graph/writer.h"

namespace tosaref {

/// Whether it has a flatbuffer's identifier.
bool is_flatbuffer(const Buffer& contents);
/// Whether it starts as a JSON object does.
bool is_json(const Buffer& contents);

/// The flatbuffer for a file's contents: the same bytes, unless they are JSON.
Buffer flatbuffer_of(const Buffer& contents);

/// Reads either form. Constants point into `contents`.
Graph deserialize_graph(const Buffer& contents);

std::string graph_to_json(const Graph& graph);

}  // namespace tosaref
