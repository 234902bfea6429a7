#include <fmt/format.h>

#include <charconv>

#include "cli/model_flags.h"
#include "cli/tosaref/commands.h"
#include "ops/custom/custom.h"
#include "reference_model/check/check.h"
#include "reference_model/check/dynamic_shapes.h"
#include "reference_model/check/input_shapes.h"
#include "reference_model/files/graph_file.h"
#include "schema/json.h"

namespace tosaref::cli {
namespace {

constexpr const char* infer_shapes_help = R"(Usage: tosaref infer-shapes GRAPH NAME=SIZES...
       tosaref infer-shapes SHAPES.json

Gives a graph with dynamic sizes its inputs' shapes, derives all the others, and writes the result as
resolved_GRAPH beside the graph. The other commands do not need this: they take the shapes from
the inputs' files.

  tosaref infer-shapes net.tosa tokens=1,128 mask=1,128
  tosaref infer-shapes shapes.json      {"tosa_file": "net.tosa", "shapes": {"tokens": [1, 128]}}

tosa_file is relative to the current folder.
)";

constexpr Rule request_valid{
    Verdict::not_run, "shapes.json",
    R"(an object like {"tosa_file": "net.tosa", "shapes": {"x": [5, 3]}})"};
constexpr Rule shapes_complete{Verdict::not_run, "shapes.complete",
                               "a shape for each input that has a dynamic one"};
constexpr Rule graph_is_kept{Verdict::not_run, "shapes.output",
                             "an --output other than the graph itself"};

struct Request {
  Path graph;
  InputShapes shapes;
};

Request read_request(const Path& path) {
  return concerning_file(path, [&] {
    try {
      Json json = read_json(path);
      Request request{json.at("tosa_file").get<std::string>()};
      // The usage text of Arm's program has the shapes beside tosa_file.
      json.erase("tosa_file");
      for (const auto& [name, sizes] : (json.contains("shapes") ? json["shapes"] : json).items()) {
        if (!sizes.is_array() || !std::ranges::all_of(sizes, &Json::is_number_integer))
          fail(request_valid, "{} for {}", printable(one_line(sizes)), quote(name));
        sizes.get_to<std::vector<Index>>(request.shapes[name]);
      }
      return request;
    } catch (const Json::exception& error) {
      fail(request_valid, "{}", printable(error.what()));
    }
  });
}

/// From "NAME=1,128". A name may hold anything, and sizes hold no '='.
void add_shape(InputShapes& shapes, const std::string& word) {
  const std::size_t equals = word.rfind('=');
  if (equals == std::string::npos) fail(flags_valid, "{}, which is not NAME=SIZES", quote(word));
  Settings sizes(flags_valid, "");
  const std::string name = word.substr(0, equals);
  if (shapes.contains(name)) fail(flags_valid, "two shapes for {}", quote(name));
  sizes.add(name, word.substr(equals + 1));
  Shape& shape = shapes[name];
  for (const std::string& size : sizes.list(name)) {
    sizes.replace(name, size);
    shape.push_back(sizes.number(name, 0, 1, INT32_MAX));
  }
}

Request request_from(const Words& operands) {
  Request request{operands.front()};
  for (const std::string& word : std::span(operands).subspan(1)) add_shape(request.shapes, word);
  const bool is_graph = operands.size() > 1 || holds_graph(request.graph);
  return is_graph || request.graph.extension() == ".tosa" ? request : read_request(request.graph);
}

Graph resolved(const Request& request, Options options) {
  Graph graph = read_graph(request.graph, options);
  set_input_shapes(graph, request.shapes);
  options.level = level_none;
  CheckedGraph checked = check_graph(std::move(graph), options);
  // Only a run needs the plug-in.
  std::erase_if(checked.diagnostics,
                [](const Diagnostic& each) { return each.breaks(plugin_loaded); });
  if (!checked.diagnostics.empty()) throw Failure(checked.diagnostics);
  if (const Value* left = first_dynamic_value(checked))
    fail(shapes_complete, "{} remains {}", quote(left->name), declaration_text(*left));
  return std::move(checked.graph);
}

}  // namespace

int infer_shapes_command(const Words& words) {
  const Flags flags(
      infer_shapes_help,
      {{"Result",
        {{"output", "FILE", "Write there instead; as JSON or MLIR if it ends in .json or .mlir"}}},
       graph_flags(),
       limit_flags()},
      words);
  if (flags.answer_help()) return 0;

  const Request request = request_from(
      flags.operands(1, std::numeric_limits<Index>::max(), "a graph and shapes, or a JSON file"));
  const Path beside =
      request.graph.parent_path() / ("resolved_" + request.graph.filename().string());
  const Path output = flags.text("output", beside.string());
  if (is_same_file(output, request.graph)) fail(graph_is_kept, "{}", quote(output.string()));
  const Graph graph =
      concerning_file(request.graph, [&] { return resolved(request, options_from(flags)); });
  write_graph(output, graph);

  const Region& main = graph.regions.front();
  for (const Value* each : values_of(main, main.outputs))
    fmt::print("  {:24} {}\n", to_string(each->type), printable(each->name));
  fmt::print("Written to {}\n", printable(output.string()));
  return 0;
}

}  // namespace tosaref::cli
