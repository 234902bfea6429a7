#include "cli/outcome.h"
#include "cli/reference_model_command.h"
#include "cli/suggestion.h"
#include "cli/tosaref/commands.h"

namespace tosaref::cli {
namespace {

struct Subcommand {
  std::string_view name;
  int (*run)(const Words& words);
  std::string_view summary;
};

struct Task {
  std::string_view title;
  std::vector<Subcommand> commands;
};

std::vector<Task> tasks() {
  return {
      {"Run a network",
       {{"run", run_command, "Run a graph on many samples, or on random ones"},
        {"info", info_command, "What a graph takes and gives, and what a device needs to run it"},
        {"bench", bench_command, "The steady time of one inference, by operator"}}},
      {"Check its arithmetic",
       {{"prove", prove_command, "Prove that no input overflows, and size the accumulators"},
        {"stats", stats_command, "What a data set shows of each layer, and which loses accuracy"}}},
      {"Work on a compiler",
       {{"convert", convert_command, "Write a graph as .tosa, .json or .mlir"},
        {"infer-shapes", infer_shapes_command,
         "Write a graph with all its dynamic sizes filled in"},
        {"compare", compare_command, "Test whether two graphs mean the same"}}},
      {"Test a compiler or a chip",
       {{"generate", generate_command, "Write a conformance suite"},
        {"conform", conform_command, "Run a suite on a device, and report"},
        {"merge", merge_command, "Join the reports of a run in shards"},
        {"fuzz", fuzz_command, "Search for a device's faults with random graphs"},
        {"probe", probe_command, "Infer a device's datapath from its results"},
        {"hex", hex_command, "Write a test's tensors for Verilog's $readmemh"}}},
      {"Find the cause of a wrong result",
       {{"diff", diff_command, "Find the first operator at which a device diverges"},
        {"explain", explain_command, "Print the arithmetic of one element"},
        {"extract", extract_command, "Cut operators out as a test of their own"},
        {"reduce", reduce_command, "Shrink a graph on which a device fails"}}},
      {"Look something up",
       {{"op", op_command, "Print an operator's page of the manual"},
        {"where", where_command, "Print the paths of the programs that have Arm's names"}}}};
}

int dispatch(const Words& words) {
  const std::string name = words.empty() ? "--help" : words.front();
  Words names;
  for (const Task& task : tasks()) {
    for (const Subcommand& each : task.commands) {
      names.emplace_back(each.name);
      if (each.name == name) return each.run({words.begin() + 1, words.end()});
    }
  }
  // For the script that stands for that program in the Python package.
  if (name == "tosa_reference_model")
    return reference_model_command({words.begin() + 1, words.end()});
  if (name == "--version") {
    print_version();
    return 0;
  }
  if (name != "--help" && name != "-h")
    fail(flags_valid, "no command is called {}{}", quote(name), suggestion_for(name, names));
  fmt::print("Usage: tosaref COMMAND ...\n");
  for (const Task& task : tasks()) {
    fmt::print("\n{}:\n", task.title);
    for (const Subcommand& each : task.commands) fmt::print("  {:14}{}\n", each.name, each.summary);
  }
  fmt::print("\nEach command has --help. To run one test descriptor, use tosa_reference_model.\n");
  return 0;
}

}  // namespace
}  // namespace tosaref::cli

int main(int argc, char** argv) {
  return tosaref::cli::run_program(tosaref::cli::dispatch, argc, argv);
}
