#include <array>

#include "cli/outcome.h"
#include "cli/reference_model_command.h"
#include "cli/tosaref/commands.h"

namespace tosaref::cli {
namespace {

struct Subcommand {
  std::string_view name;
  int (*run)(const Words& words);
  std::string_view summary;
};

constexpr std::array subcommands{
    Subcommand{"info", info_command,
               "What a graph takes and gives, and what a device needs to run it"},
    Subcommand{"infer-shapes", infer_shapes_command,
               "Write a graph with all its dynamic sizes filled in"},
    Subcommand{"convert", convert_command, "Write a graph as .tosa, .json or .mlir"},
    Subcommand{"run", run_command, "Run a graph on many samples, or on random ones"},
    Subcommand{"compare", compare_command, "Test whether two graphs mean the same"},
    Subcommand{"prove", prove_command, "Prove that no input overflows, and size the accumulators"},
    Subcommand{"stats", stats_command,
               "What a data set shows of each layer, and which loses accuracy"},
    Subcommand{"bench", bench_command, "The steady time of one inference, by operator"},
    Subcommand{"generate", generate_command, "Write a conformance suite"},
    Subcommand{"conform", conform_command, "Run a suite on a device, and report"},
    Subcommand{"merge", merge_command, "Join the reports of a run in shards"},
    Subcommand{"fuzz", fuzz_command, "Search for a device's faults with random graphs"},
    Subcommand{"probe", probe_command, "Infer a device's datapath from its results"},
    Subcommand{"diff", diff_command, "Find the first operator at which a device diverges"},
    Subcommand{"explain", explain_command, "Print the arithmetic of one element"},
    Subcommand{"extract", extract_command, "Cut operators out as a test of their own"},
    Subcommand{"reduce", reduce_command, "Shrink a graph on which a device fails"},
    Subcommand{"op", op_command, "Print an operator's page of the manual"},
    Subcommand{"hex", hex_command, "Write a test's tensors for Verilog's $readmemh"},
    Subcommand{"where", where_command, "Print the paths of the programs that have Arm's names"},
};

int dispatch(const Words& words) {
  const std::string name = words.empty() ? "--help" : words.front();
  for (const Subcommand& each : subcommands) {
    if (each.name == name) return each.run({words.begin() + 1, words.end()});
  }
  // For the script that stands for that program in the Python package.
  if (name == "tosa_reference_model")
    return reference_model_command({words.begin() + 1, words.end()});
  if (name == "--version") {
    fmt::print("tosaref {}\n", TOSAREF_VERSION);
    return 0;
  }
  if (name != "--help" && name != "-h") fail(flags_valid, "no command is called {}", quote(name));
  fmt::print("Usage: tosaref COMMAND ...\n\n");
  for (const Subcommand& each : subcommands) fmt::print("  {:14}{}\n", each.name, each.summary);
  fmt::print("\nEach command has --help. To run one test descriptor, use tosa_reference_model.\n");
  return 0;
}

}  // namespace
}  // namespace tosaref::cli

int main(int argc, char** argv) {
  return tosaref::cli::run_program(tosaref::cli::dispatch, argc, argv);
}
