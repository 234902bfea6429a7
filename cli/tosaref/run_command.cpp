#include <algorithm>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/given_data_set.h"
#include "cli/tosaref/progress.h"
#include "cli/tosaref/sequence.h"
#include "cli/tosaref/unwritten_variables.h"
#include "core/text.h"
#include "quant/element.h"

namespace tosaref::cli {
namespace {

constexpr const char* run_help =
    R"(Usage: tosaref run GRAPH|DESCRIPTOR [INPUT...] [--output_dir DIR]

Loads a graph once, and runs it on many samples, spread over the cores. Without inputs it takes a
descriptor's, or makes legal random ones. Without --output_dir it prints the start of each output.

  tosaref run model.mlir                                   one random sample
  tosaref run model.mlir --random 10 --save_tests tests    tests/0/desc.json and so on
  tosaref run net.tosa pictures/ --output_dir out          out/scores/NAME.npy for each NAME.npy
  tosaref run net.tosa cat.npy dog.npy --output_dir out    the same
  tosaref run net.tosa all.npy --output_dir out            out/scores.npy, with a leading sample axis
  tosaref run net.tosa tokens=t.npy mask=m.npy --output_dir out        for several inputs
  tosaref run net.tosa audio=frames.npy --feed new_state=state --output_dir out     as a stream

Exit codes: 0 valid, 1 unpredictable, 2 error, 3 not run. Outputs appear only if all are valid.
)";

void print_tensor(std::string_view label, const Value& value, const Tensor& tensor) {
  constexpr Index most_shown = 8;
  const Index count = tensor.type.shape.count();
  std::string elements;
  for (Index i : range(std::min(count, most_shown)))
    elements += " " + decimal_text(tensor.data.data(), tensor.type.dtype, i);
  fmt::print("{:<7}{} {}:{}{}\n", label, printable(value.name), tensor.type, elements,
             count > most_shown ? " ..." : "");
}

void print_results(const Model& model, const DataSetRun& run) {
  const auto print = [](std::string_view label, const std::vector<const Value*>& values,
                        const std::vector<Tensor>& tensors) {
    for (Index i : range(std::ssize(tensors))) print_tensor(label, *values[i], tensors[i]);
    std::fflush(stdout);
  };
  Batch batch = batch_of(run, [&](Index /*sample*/, const std::vector<Tensor>& outputs) {
    print("output", model.outputs(), outputs);
  });
  batch.jobs = 1;
  batch.threads = static_cast<int>(run.jobs);
  batch.read = [&, read = batch.read](Index sample) {
    std::vector<Tensor> inputs = read(sample);
    if (sample > 0) fmt::print("\n");
    print("input", model.inputs(), inputs);
    return inputs;
  };
  warn(run_batch(model, batch).warnings());
}

void save_results(const Model& model, DataSetRun run) {
  const Index count = count_samples(run);
  const Stopwatch watch;
  std::vector<Path> results;
  Overflows overflows;
  {
    Progress progress;
    run.on_progress = [&](Index total) { progress.advance(total); };
    results = run_data_set(model, run, overflows);
  }
  warn(overflows.warnings());
  fmt::print("{} in {:.2f} s\n", counted(count, "sample"), watch.seconds());
  for (const Path& path : results) fmt::print("  {}\n", printable(path.string()));
}

}  // namespace

int run_command(const Words& words) {
  const FlagGroup own{"Result",
                      {{"output_dir", "DIR", "Where the outputs go. Nothing there is overwritten"},
                       {"ofm_name", "LIST", "The tensors to save (default: the graph's outputs)"}}};
  const FlagGroup random =
      random_flags({{"save_tests", "DIR", "Keep each as a test, with its results"}, mlir_flag()});
  const Flags flags(
      run_help,
      {own, sample_flags(), sequence_flags(), random, variable_flags(), device_flags(),
       datapath_flags(), engine_flags(), graph_flags(), limit_flags()},
      words);
  if (flags.answer_help()) return 0;

  const Words operands =
      flags.operands(1, std::numeric_limits<Index>::max(), "a graph, and its inputs");
  if (flags.has("mlir") && !flags.has("save_tests"))
    fail(flags_valid, "--mlir without --save_tests");
  const auto [model, inputs, files] = model_from(flags, operands, random, options_from(flags));
  const GivenDataSet data(flags, model, inputs);
  flags.has("output_dir") ? save_results(model, data.run) : print_results(model, data.run);
  data.warn_of_signs();
  return 0;
}

}  // namespace tosaref::cli
