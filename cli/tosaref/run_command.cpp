#include <algorithm>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/progress.h"
#include "cli/tosaref/unwritten_variables.h"
#include "core/text.h"
#include "platform/threads.h"
#include "reference_model/files/data_set.h"
#include "reference_model/files/signedness.h"
#include "schema/graph/file.h"

namespace tosaref::cli {
namespace {

constexpr const char* run_help = R"(Usage: tosaref run GRAPH INPUT... --output_dir DIR

Loads a graph once, and runs it on many samples, spread over the cores.

  tosaref run net.tosa pictures/ --output_dir out          out/scores/NAME.npy for each NAME.npy
  tosaref run net.tosa cat.npy dog.npy --output_dir out    the same
  tosaref run net.tosa all.npy --output_dir out            out/scores.npy, with a leading sample axis
  tosaref run net.tosa tokens=t.npy mask=m.npy --output_dir out        for several inputs

Exit codes: 0 valid, 1 unpredictable, 2 error, 3 not run. Outputs appear only if all are valid.
)";

/// A word is NAME=PATH or, if the graph has one input, a plain path.
std::vector<SampleSource> sources_from(const std::vector<const Value*>& inputs,
                                       std::span<const std::string> words) {
  std::vector<std::vector<Path>> paths(inputs.size());
  for (const std::string& word : words) {
    const auto named = std::ranges::find_if(
        inputs, [&](const Value* input) { return word.starts_with(input->name + "="); });
    if (named != inputs.end()) {
      paths[named - inputs.begin()].emplace_back(word.substr((*named)->name.size() + 1));
    } else if (inputs.size() == 1 &&
               (word.find('=') == std::string::npos || std::filesystem::exists(word))) {
      paths.front().emplace_back(word);
    } else {
      fail(flags_valid, "{}, which is not NAME=PATH for any of the inputs: {}", quote(word),
           quote_list(names_of(inputs)));
    }
  }
  std::vector<SampleSource> sources;
  for (Index i : range(std::ssize(inputs))) sources.emplace_back(*inputs[i], paths[i]);
  return sources;
}

}  // namespace

int run_command(const Words& words) {
  const FlagGroup own{"Result",
                      {{"output_dir", "DIR", "Where the outputs go. Nothing there is overwritten"},
                       {"ofm_name", "LIST", "The tensors to save (default: the graph's outputs)"}}};
  const Flags flags(run_help,
                    {own, variable_flags(), device_flags(), engine_flags(), limit_flags()}, words);
  if (flags.answer_help()) return 0;

  const Words operands =
      flags.operands(1, std::numeric_limits<Index>::max(), "a graph, and its inputs");
  DataSetRun run{.output_dir = flags.required("output_dir")};
  Options options = options_from(flags);
  options.outputs = flags.list("ofm_name");
  const Index threads = options.threads > 0 ? options.threads : platform::usable_cores();
  // Whole samples share the cores better than the parts of one operator do.
  options.threads = 1;

  const Model model = concerning_file(operands.front(),
                                      [&] { return Model(read_graph(operands.front()), options); });
  run.inputs = sources_from(model.inputs(), std::span(operands).subspan(1));
  run.jobs = threads;
  run.on_unwritten_read = unwritten_read_handler(flags);
  const Index count = count_samples(run.inputs);

  stop_if_interrupted();
  const Stopwatch watch;
  std::vector<Path> results;
  {
    Progress progress;
    run.watchdog = stop_if_interrupted;
    run.on_progress = [&](Index total) { progress.advance(total); };
    results = run_data_set(model, run);
  }
  std::vector<Path> first_files;
  first_files.reserve(run.inputs.size());
  for (const SampleSource& source : run.inputs) first_files.push_back(source.file_of(0));
  warn(signedness_warnings(model, first_files));
  fmt::print("{} in {:.2f} s\n", counted(count, "sample"), watch.seconds());
  for (const Path& path : results) fmt::print("  {}\n", printable(path.string()));
  return 0;
}

}  // namespace tosaref::cli
