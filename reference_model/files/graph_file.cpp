#include "reference_model/files/graph_file.h"

#include "mlir/reader.h"
#include "mlir/rules.h"
#include "reference_model/check/check.h"
#include "reference_model/check/dataflow.h"
#include "reference_model/check/variables.h"

namespace tosaref {
namespace {

/// Nodes that a cycle keeps from running come last.
void put_in_run_order(Graph& graph) {
  const Variables variables(graph);
  for (Region& region : graph.regions) {
    std::vector<Diagnostic> faults;
    std::vector<NodeId> order =
        trace_dataflow(
            region, [&](const Value& value) { return variables.is_shared(value); }, faults)
            .order;
    std::vector<bool> is_placed(region.nodes.size());
    for (const NodeId id : order) is_placed[id] = true;
    for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
      if (!is_placed[id]) order.push_back(id);
    }
    std::vector<Node> nodes;
    nodes.reserve(order.size());
    for (const NodeId id : order) nodes.push_back(std::move(region.nodes[id]));
    region.nodes = std::move(nodes);
  }
}

std::optional<Diagnostic> first_error_of(const Graph& graph) {
  const std::vector<Diagnostic> faults = check_graph(graph, {}).diagnostics;
  const auto found = std::ranges::find(faults, Verdict::error, &Diagnostic::verdict);
  return found == faults.end() ? std::nullopt : std::optional(*found);
}

/// MLIR has no way to say some faults, such as two tensors of one name. Text without them would
/// pass for the same graph.
void require_error_survives(const Graph& graph, const std::string& text) {
  const std::optional<Diagnostic> error = first_error_of(graph);
  bool survives = true;
  if (error) attempt([&] { survives = first_error_of(mlir::read(text, "")).has_value(); });
  if (!survives)
    fail(mlir::graph_expressible, "a graph that breaks {}, which its MLIR would not", error->rule);
}

}  // namespace

bool is_mlir(const Buffer& contents) { return mlir::is_text(as_text(contents)); }

Graph parse_graph(const Buffer& contents, const Options& options, const std::string& file) {
  return is_mlir(contents) ? mlir::read(as_text(contents), file, options.function, options.limits)
                           : deserialize_graph(contents);
}

Graph read_graph(const Path& path, const Options& options) {
  return concerning_file(path, [&] { return parse_graph(map_file(path), options, path); });
}

Graph read_graph_copy(const Path& path, const Options& options) {
  return concerning_file(path, [&] {
    const Buffer contents = map_file(path);
    return parse_graph(is_flatbuffer(contents) ? contents.snapshot() : contents, options, path);
  });
}

bool holds_graph(const Path& path) {
  const Buffer contents = concerning_file(path, [&] { return map_file(path); });
  if (is_mlir(contents) || is_flatbuffer(contents)) return true;
  // A descriptor is JSON, whatever its name. What is neither is refused as its name suggests.
  if (!is_json(contents)) return path.extension() != ".json";
  return attempt([&] { flatbuffer_of(contents); }).empty();
}

std::string graph_to_mlir(Graph graph, const mlir::Style& style) {
  put_in_run_order(graph);
  std::string text = mlir::write(graph, style);
  require_error_survives(graph, text);
  return text;
}

void add_graph(OutputFiles& files, const Path& path, const Graph& graph, const mlir::Style& style) {
  if (path.extension() == ".json") return files.add(path, {as_bytes(graph_to_json(graph))});
  if (path.extension() == ".mlir") return files.add(path, {as_bytes(graph_to_mlir(graph, style))});
  files.add(path, {serialize_graph(graph).bytes()});
}

void write_graph(const Path& path, const Graph& graph, const mlir::Style& style) {
  OutputFiles files;
  add_graph(files, path, graph, style);
  files.commit();
}

}  // namespace tosaref
