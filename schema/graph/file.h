#pragma once

// Graph files: the flatbuffer of schema/tosa.fbs, and its JSON form.

#include <string>

#include "core/graph.h"
#include "schema/files.h"
#include "schema/graph/writer.h"

namespace tosaref {

/// Reads either form, whatever the file is called. Constants point into the mapped file.
Graph read_graph(const Path& path);

/// For a graph that lives long: it holds a copy, so the file may change meanwhile.
Graph read_graph_copy(const Path& path);

/// The same, from a file's contents.
Graph parse_graph(const Buffer& contents);

/// The flatbuffer for a file's contents: the same bytes, unless they are JSON.
Buffer binary_graph_file(const Buffer& contents);

std::string graph_to_json(const Graph& graph);

/// Writes JSON if the name ends in .json, and a flatbuffer otherwise.
void write_graph(const Path& path, const Graph& graph);

}  // namespace tosaref
