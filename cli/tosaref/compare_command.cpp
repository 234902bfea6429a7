#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/device_flags.h"
#include "cli/tosaref/given_data_set.h"
#include "cli/tosaref/inputs.h"
#include "cli/tosaref/progress.h"
#include "harness/test_folder.h"
#include "reference_model/check/check.h"
#include "reference_model/files/test_files.h"
#include "search/comparison.h"

namespace tosaref::cli {
namespace {

constexpr const char* compare_help = R"(Usage: tosaref compare FIRST SECOND [INPUT...]

Tests whether a pass has changed a graph's meaning. It runs both graphs on the same inputs: random
and extreme ones, those that are given, or those of FIRST if that is a descriptor. Integers must be
equal, and floats within the judge's tolerance for FIRST.

  tosaref compare before.mlir after.mlir
  tosaref compare before.mlir after.mlir x=samples/ --bit_exact

Exit codes: 0 they agree, 1 they differ, 2 a graph is in error, 3 not run, 4 undecided, because FIRST
is unpredictable on every input.
)";

/// Where the samples come from.
struct Samples {
  Index count;
  std::function<std::pair<std::vector<Tensor>, std::string>(Index)> make;  ///< with its description
};

Samples samples_from(const Flags& flags, const Words& operands, const Path& descriptor,
                     const Model& model) {
  for (const char* name : {"random", "extreme", "seed", "dynamic_size"}) {
    if (flags.has(name) && (operands.size() > 2 || !descriptor.empty()))
      fail(flags_valid, "--{}, and inputs that are given", name);
  }
  if (operands.size() > 2) {
    const std::vector<SampleSource> sources =
        sources_from(model.inputs(), std::span(operands).subspan(2));
    return {count_samples(sources),
            [=](Index i) { return std::pair(sample_of(sources, i), fmt::format("sample {}", i)); }};
  }
  if (!descriptor.empty()) {
    const TestFiles files = TestFiles::read(descriptor, model.options().limits);
    return {1, [=](Index) {
              return std::pair(files.read_inputs(files.load_model(model.options())),
                               "the descriptor's input");
            }};
  }
  const Index random = flags.number("random", 16, 0, 1'000'000'000);
  const Index count = random + flags.number("extreme", 16, random == 0 ? 1 : 0, 1'000'000'000);
  const auto maker = std::make_shared<InputMaker>(input_maker_from(flags, model));
  return {model.inputs().empty() ? 1 : count, [=](Index i) {
            return i < random
                       ? std::pair(maker->random(), fmt::format("random input {}", i))
                       : std::pair(maker->extreme(), fmt::format("extreme input {}", i - random));
          }};
}

Path folder_for_difference(const Flags& flags) {
  Path folder = flags.text("output_dir", vacant_folder("difference").string());
  require_empty(folder);
  return folder;
}

/// A graph that is only unpredictable is for the comparison to judge.
GivenGraph read_without_errors(const std::string& word, const Options& options) {
  GivenGraph given(word, options);
  concerning_file(given.path, [&] {
    const std::vector<Diagnostic> faults = check_graph(given.graph, options).diagnostics;
    if (!faults.empty() && verdict_of(faults) != Verdict::unpredictable) throw Failure(faults);
  });
  return given;
}

int undecided(const std::string& reason) {
  fmt::print("Undecided: the first graph is unpredictable on every input that was tried.\n{}",
             reason);
  return undecided_exit_code;
}

}  // namespace

int compare_command(const Words& words) {
  const FlagGroup own{
      "Comparison",
      {{"bit_exact", "", "Floats must be equal too"},
       {"output_dir", "DIR",
        "Where an input that shows a difference is saved, as a test of FIRST (default difference)"},
       mlir_flag()}};
  const FlagGroup made =
      input_flags({{"random", "N", "How many random inputs (default 16)"},
                   {"extreme", "N", "How many with special values (default 16)"}});
  const Flags flags(
      compare_help,
      {own, sample_flags(), made, device_flags(), engine_flags(), graph_flags(), limit_flags()},
      words);
  if (flags.answer_help()) return 0;
  const Words operands = flags.operands(2, std::numeric_limits<Index>::max(), "two graphs");
  const Options options = options_from(flags);
  const Path folder = folder_for_difference(flags);
  const GraphForm form{syntax_from(flags)};
  const GivenGraph first = read_without_errors(operands[0], options);
  Comparison comparison(first.graph, read_without_errors(operands[1], options).graph, options,
                        flags.is_on("bit_exact"));
  std::optional<Model> model;
  const std::vector<Diagnostic> faults = attempt([&] { model.emplace(first.graph, options); });
  if (!model && verdict_of(faults) != Verdict::unpredictable) throw Failure(faults);
  if (!model) return undecided(to_string(faults.front()));

  const Samples samples = samples_from(flags, operands, first.descriptor, *model);
  Index skipped = 0;
  std::string first_reason;
  for (Index sample : range(samples.count)) {
    stop_if_interrupted();
    const auto [inputs, description] = samples.make(sample);
    const Comparison::Outcome outcome = comparison.on(inputs);
    if (outcome.kind == Comparison::Outcome::is_skipped && skipped++ == 0)
      first_reason = outcome.text;
    if (outcome.kind != Comparison::Outcome::differs) continue;
    write_test(folder, {comparison.first().graph, inputs, {}, options}, {}, /*with_expected=*/true,
               form);
    fmt::print("The graphs differ on {}.\n{}The input is saved as {}\n", description, outcome.text,
               printable((folder / "desc.json").string()));
    return 1;
  }
  if (skipped == samples.count) return undecided(first_reason);
  fmt::print("The graphs agree on {}.\n", counted(samples.count - skipped, "input"));
  if (const std::optional<double> largest = comparison.largest_tolerated())
    fmt::print(
        "Floats differ within the tolerance, by up to {:.2g}% of a result's RMS value. --bit_exact "
        "allows none.\n",
        100 * *largest);
  if (skipped > 0)
    fmt::print("Skipped: {}, on which the first graph is unpredictable.\n",
               counted(skipped, "input"));
  fmt::print("This is a test, and no proof.\n");
  return 0;
}

}  // namespace tosaref::cli
