#include "cli/model_flags.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/inputs.h"
#include "reference_model/check/check.h"
#include "reference_model/files/graph_file.h"

namespace tosaref::cli {
namespace {

constexpr const char* convert_help = R"(Usage: tosaref convert GRAPH OUTPUT

Writes a graph in the form that OUTPUT's suffix names: .tosa, .json or .mlir. With - it prints MLIR.
The graph need not be valid.

  tosaref convert model.mlir model.tosa
  tosaref convert model.tosa model.mlir --mlir llvm22
  tosaref convert model.tosa - --elide 16
)";

}  // namespace

int convert_command(const Words& words) {
  const FlagGroup own{
      "MLIR",
      {mlir_flag("llvm24 (the default, for tosa-opt and IREE), llvm22, or generic (for all)"),
       {"elide", "N", "For reading: leave out each constant of more than N elements"}}};
  const Flags flags(convert_help, {output_file_flags(), own, graph_flags(), limit_flags()}, words);
  if (flags.answer_help()) return 0;
  const Words operands = flags.operands(2, 2, "a graph, and the file to write");
  const Options options = options_from(flags);
  const Path output = operands[1];
  const bool writes_mlir = output == "-" || output.extension() == ".mlir";
  if (!writes_mlir && output.extension() != ".tosa" && output.extension() != ".json")
    fail(flags_valid, "{}, which ends in none of .tosa, .json and .mlir", quote(operands[1]));
  if (!writes_mlir && (flags.has("mlir") || flags.has("elide")))
    fail(flags_valid, "a flag for MLIR, and {}", quote(operands[1]));
  GivenGraph given(operands[0], options);
  if (is_same_file(given.path, output) || is_same_file(given.descriptor, output))
    fail(flags_valid, "{} would overwrite the input", quote(operands[1]));

  Graph& graph = given.graph;
  // MLIR need not say which version it is of.
  if (given.is_mlir && needs_draft(check_graph(graph, options).needs))
    graph.version = draft_version;
  const mlir::Style style{syntax_from(flags).value_or(mlir::Syntax::llvm24),
                          flags.number("elide", INT64_MAX, 0, INT64_MAX)};
  concerning_file(given.path, [&] {
    output == "-" ? fmt::print("{}", graph_to_mlir(graph, style))
                  : write_graph(output, graph, style);
  });
  return 0;
}

}  // namespace tosaref::cli
