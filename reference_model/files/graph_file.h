// A graph in any of its forms: a flatbuffer, its JSON, or MLIR text. The content tells which.
#pragma once

#include "mlir/writer.h"
#include "reference_model/options.h"
#include "schema/graph/file.h"

namespace tosaref {

/// Constants may point into the mapped file.
Graph read_graph(const Path& path, const Options& options = {});

/// For a graph that lives long: the file may change meanwhile.
Graph read_graph_copy(const Path& path, const Options& options = {});

/// The same, from a file's contents.
Graph parse_graph(const Buffer& contents, const Options& options = {},
                  const std::string& file = "");

bool is_mlir(const Buffer& contents);

/// Whether the file is a graph, as opposed to a test's descriptor.
bool holds_graph(const Path& path);

std::string graph_to_mlir(Graph graph, const mlir::Style& style = {});

/// The suffix decides: .json, .mlir, or else a flatbuffer.
void add_graph(OutputFiles& files, const Path& path, const Graph& graph,
               const mlir::Style& style = {});
void write_graph(const Path& path, const Graph& graph, const mlir::Style& style = {});

}  // namespace tosaref
