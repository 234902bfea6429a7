// tosaref prove and tosaref stats.

#include <charconv>

#include "analysis/report/reports.h"
#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/common_flags.h"
#include "cli/tosaref/given_data_set.h"
#include "cli/tosaref/progress.h"
#include "cli/tosaref/sequence.h"
#include "cli/tosaref/unwritten_variables.h"
#include "harness/test_folder.h"

namespace tosaref::cli {
namespace {

constexpr const char* prove_help = R"(Usage: tosaref prove GRAPH [INPUT...]

Decides whether any input can break a REQUIRE, such as that no sum overflows, and gives the bits that
each accumulator needs. A data set, as `tosaref run` takes it, adds the bits that it reaches.

  tosaref prove net.tosa --output_dir counterexample
  tosaref prove decoder.tosa --range position=0:127,ids=0:1023
  tosaref prove net.tosa pictures/ --accumulator_bits 24 --html widths.html

Exit codes: 0 proven, 1 a counterexample, 2 error, 3 not run, 4 undecided.
)";

constexpr const char* stats_help = R"(Usage: tosaref stats GRAPH|DESCRIPTOR [INPUT...]

Runs a data set, as `tosaref run` takes it, and shows each layer's work, memory and values. Against
a float graph it shows which layer loses the accuracy.

  tosaref stats net.tosa pictures/ --html stats.html
  tosaref stats int8.tosa pictures/ --against fp32.tosa --input_scale 0.0187

Exit codes: 0 valid, 1 unpredictable, 2 error, 3 not run.
)";

FlagGroup report_flags() {
  return {"Report",
          {{"all", "", "List every operator"},
           {"json", "", "Print JSON"},
           {"html", "FILE", "Write a page with plots along the network"},
           {"overlay", "FILE", "Write node data for Model Explorer"}}};
}

/// Before the work, so that a slip of the keyboard costs neither time nor a graph.
void refuse_to_overwrite(const Flags& flags, const std::vector<Path>& used) {
  FileSet files;
  for (const Path& each : used) files.add(each);
  for (const char* name : {"html", "overlay"}) {
    if (!flags.has(name)) continue;
    const Path path = flags.text(name);
    if (files.contains(path) || path.extension() == ".npy" || std::filesystem::is_directory(path))
      flags.refuse(name, "a file of its own, which is no graph and no sample");
    files.add(path);
  }
}

void show(const Flags& flags, const LayerReport& report, const std::string& graph) {
  OutputFiles files;
  if (flags.has("html")) files.add(flags.text("html"), {as_bytes(report.html(graph))});
  if (flags.has("overlay")) files.add(flags.text("overlay"), {as_bytes(report.overlay())});
  files.commit();
  fmt::print("{}", flags.is_on("json") ? report.json_text() : report.text(flags.is_on("all")));
}

/// The entries of a list of NAME=VALUE, by name. With one input, a VALUE alone will do.
std::map<std::string, std::string> by_input(const Flags& flags, std::string_view flag,
                                            const Region& main, std::string_view form) {
  std::map<std::string, std::string> values;
  if (flags.has(flag) && flags.text(flag).empty()) flags.refuse(flag, form);
  for (const std::string& word : flags.list(flag)) {
    const std::size_t equals = word.rfind('=');
    if (equals == std::string::npos && main.inputs.size() != 1) flags.refuse(flag, form);
    const std::string name = equals == std::string::npos ? main.values[main.inputs.front()].name
                                                         : word.substr(0, equals);
    if (!values.emplace(name, word.substr(equals + 1)).second)
      flags.refuse(flag, fmt::format("{}, each once", form));
  }
  return values;
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::map<std::string, Interval> ranges_from(const Flags& flags, const Region& main) {
  constexpr std::string_view form =
      "NAME=LEAST:MOST for some inputs, with commas and no spaces between them";
  std::map<std::string, Interval> ranges;
  for (const auto& [name, text] : by_input(flags, "range", main, form)) {
    const std::size_t colon = text.find(':');
    const std::optional<double> least = number_in(text.substr(0, colon));
    const std::optional<double> most = number_in(text.substr(colon + 1));
    if (!least || !most) flags.refuse("range", form);
    ranges[name] = {*least, *most};
  }
  return ranges;
}

/// Gives `analyse` the data set as a batch, and names the sample that it fails on.
template <class Analysis>
auto on_samples(const GivenDataSet& data, const Analysis& analyse) {
  Progress progress;
  const Index count = count_samples(data.run);
  try {
    return analyse(
        batch_of(data.run, [&](Index /*sample*/, const std::vector<Tensor>& /*outputs*/) {
          progress.advance(count);
        }));
  } catch (SampleFailure& failure) {
    name_sample(failure, data.run);
    throw;
  }
}

SampleFindings findings_from(const Flags& flags, const Model& model,
                             std::span<const std::string> inputs, ProofOptions& options) {
  const GivenDataSet data(flags, model, inputs);
  SampleFindings findings =
      on_samples(data, [&](const Batch& batch) { return examine_samples(model, batch, options); });
  if (findings.unpredictable) {
    name_sample(*findings.unpredictable, data.run);
    warn(findings.unpredictable->diagnostics);
  } else {
    data.warn_of_signs();
  }
  return findings;
}

Stats measure(const Model& model, const GivenDataSet& data, const StatsOptions& options) {
  Stats stats =
      on_samples(data, [&](const Batch& batch) { return measure_stats(model, batch, options); });
  data.warn_of_signs();
  warn(stats.overflows.warnings());
  return stats;
}

void resolve_inputs(const Flags& flags, Graph& graph) {
  if (!flags.has("dynamic_size")) return;
  InputShapes shapes;
  const Region& main = graph.regions.front();
  for (const Value* input : values_of(main, main.inputs)) {
    if (!input->is_dynamic() || input->is_unranked) continue;
    Shape& shape = shapes[input->name] = input->type.shape;
    std::ranges::replace(shape, Index{-1}, flags.number("dynamic_size", 1, 1, INT32_MAX));
  }
  set_input_shapes(graph, shapes);
}

}  // namespace

int prove_command(const Words& words) {
  const FlagGroup own{
      "Proof",
      {{"range", "LIST", "NAME=LEAST:MOST for some inputs. The others range over their type"},
       {"accumulator_bits", "N", "Every integer sum must fit N bits too"},
       {"zero_variables", "", "A variable without an initial value starts as zeros"},
       {"dynamic_size", "N", "The size of each dynamic axis of an input"},
       {"seconds", "N", "How long to search for a counterexample (default 10)"},
       seed_flag("another search"),
       {"output_dir", "DIR", "Where a counterexample is saved, as a test"},
       mlir_flag()}};
  const Flags flags(prove_help,
                    {own, report_flags(), sample_flags(), sequence_flags(), device_flags(),
                     engine_flags(), graph_flags(), limit_flags()},
                    words);
  if (flags.answer_help()) return 0;
  const Words operands = flags.operands(1, std::numeric_limits<Index>::max(), "a graph");
  const Path folder = flags.text("output_dir");
  if (flags.has("output_dir")) require_empty(folder);
  const GraphForm form{syntax_from(flags)};
  Options model_options = options_from(flags);
  GivenGraph given(operands.front(), model_options);
  refuse_to_overwrite(flags, {given.descriptor, given.path});
  ProofOptions options = proof_options_from(flags);
  if (!given.graph.regions.empty()) {
    options.ranges = ranges_from(flags, given.graph.regions.front());
    resolve_inputs(flags, given.graph);
  }

  SampleFindings findings;
  if (operands.size() > 1) {
    Options stepping = model_options;
    stepping.single_step = true;
    const Model model = concerning_file(given.path, [&] { return Model(given.graph, stepping); });
    findings = findings_from(flags, model, std::span(operands).subspan(1), options);
  }
  const Proof proof = concerning_file(given.path, [&] {
    Progress progress;
    options.watchdog = stop_if_interrupted;
    options.on_search = [&] { progress.advance(0, 0, options.seconds); };
    return prove(std::move(given.graph), model_options, options);
  });

  std::string test;
  if (proof.counterexample && flags.has("output_dir")) {
    write_test(folder, proof.counterexample->test, {}, /*with_expected=*/false, form);
    test = folder / "desc.json";
  }
  LayerReport report = proof_report(proof, findings, test);
  if (proof.counterexample && test.empty()) report.verdict += " --output_dir saves it.";
  show(flags, report, operands.front());
  constexpr std::array exit_codes{0, 1, undecided_exit_code};
  return exit_codes[proof.verdict()];
}

int stats_command(const Words& words) {
  const FlagGroup own{
      "Accuracy",
      {{"against", "GRAPH", "The float graph to measure each layer's noise against"},
       {"input_scale", "LIST",
        "NAME=SCALE: what one step of an integer input is there (default: found)"}}};
  const FlagGroup random = random_flags();
  const Flags flags(
      stats_help,
      {own, report_flags(), sample_flags(), sequence_flags(), random, variable_flags(),
       device_flags(), datapath_flags(), engine_flags(), graph_flags(), limit_flags()},
      words);
  if (flags.answer_help()) return 0;
  const Words operands =
      flags.operands(1, std::numeric_limits<Index>::max(), "a graph, and its inputs");
  if (flags.has("input_scale") && !flags.has("against"))
    fail(flags_valid, "--input_scale without --against");

  Options model_options = options_from(flags);
  model_options.single_step = true;
  auto [model, inputs, files] = model_from(flags, operands, random, model_options);
  StatsOptions options;
  if (flags.has("against")) {
    GivenGraph floats(flags.text("against"), model_options);
    files.insert(files.end(), {floats.descriptor, floats.path});
    options.against = concerning_file(
        floats.path, [&] { return float_model(std::move(floats.graph), model_options); });
  }
  refuse_to_overwrite(flags, files);
  constexpr std::string_view form = "NAME=SCALE for some inputs, such as image=0.0187";
  for (const auto& [name, text] :
       by_input(flags, "input_scale", model.graph().regions.front(), form)) {
    if (!number_in(text)) flags.refuse("input_scale", form);
    options.input_scales[name] = *number_in(text);
  }
  const GivenDataSet data(flags, model, inputs);
  show(flags, stats_report(measure(model, data, options), stop_if_interrupted), operands.front());
  return 0;
}

}  // namespace tosaref::cli
