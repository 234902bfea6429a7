// The subcommands that find where a device goes wrong.

#include <charconv>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/common_flags.h"
#include "cli/tosaref/device_flags.h"
#include "cli/tosaref/inputs.h"
#include "cli/tosaref/progress.h"
#include "debug/diff/diff_reports.h"
#include "debug/excerpt.h"
#include "debug/explain.h"
#include "debug/reduce/bug_report.h"
#include "debug/reduce/shrink.h"
#include "debug/target_dump.h"
#include "manual/pages.h"
#include "reference_model/files/dump.h"

namespace tosaref::cli {
namespace {

constexpr Rule inputs_are_the_devices{
    Verdict::valid, "diff.random_inputs",
    "a descriptor or --input, unless the device has run the random inputs of the same --seed"};

constexpr const char* diff_introduction = R"(Usage: tosaref diff DESCRIPTOR|GRAPH DEVICE_DIR

Compares the tensors that a device has left in a folder with tosaref's. It names the first operator
that adds an error, and the cause if one of the usual mistakes gives the same tensor.

  tosaref diff desc.json device/
  tosaref diff desc.json device/ --map names.json --html diff.html
  tosaref diff desc.json --target iree      makes every tensor an output, and runs that

The files are NAME.npy, or NAME.bin for raw bytes, for any of the graph's tensors.
Exit codes: 0 no divergence, 1 a divergence, 2 no defined result to compare with, 3 not run.
)";

constexpr const char* explain_introduction =
    R"(Usage: tosaref explain DESCRIPTOR|GRAPH --tensor NAME --at INDEX

Prints the arithmetic of one element, step by step.

  tosaref explain desc.json --tensor layer_12 --at 0,3,4,7
)";

constexpr const char* extract_introduction =
    R"(Usage: tosaref extract DESCRIPTOR|GRAPH --tensor NAME --output_dir DIR

Cuts operators out as a test of their own, with the inputs that they have in this run.

  tosaref extract desc.json --tensor layer_12 --output_dir one
  tosaref extract desc.json --from layer_9 --tensor layer_12 --output_dir range
)";

constexpr const char* reduce_introduction =
    R"(Usage: tosaref reduce DESCRIPTOR|GRAPH --sut COMMAND|--target NAME

Shrinks a graph on which a device fails: to the fewest operators, and then to the simplest shapes,
attributes and values, on which it fails in the same way. It writes a report for the maintainers.

  tosaref reduce desc.json --sut './device {desc} {output_dir}' --output_dir smallest
  tosaref reduce model.mlir --target iree

Exit codes: 0 a test is written, 1 the device does not fail, 2 the test itself has no valid result,
3 not run.
)";

std::vector<FlagGroup> with_model_flags(FlagGroup own) {
  own.flags.push_back({"initialize_variable_tensor_from_numpy", "",
                       "Load the descriptor's variables before the run"});
  return {std::move(own), GivenTest::flags(), device_flags(),
          engine_flags(), graph_flags(),      limit_flags()};
}

FlagGroup with_tensor_flags(FlagGroup own) {
  own.flags.push_back({"region", "NAME", "For a tensor of a subgraph"});
  own.flags.push_back({"iteration", "N", "Which time that it is computed, from 0"});
  return own;
}

Subject subject_from(const Flags& flags, const GivenTest& test) {
  Subject subject(test.descriptor, options_from(flags),
                  flags.is_on("initialize_variable_tensor_from_numpy"));
  warn(subject.files.input_warnings(subject.model));
  warn(subject.model.warnings());
  return subject;
}

TensorName tensor_from(const Flags& flags, std::string_view flag) {
  return {flags.required(flag), flags.text("region"),
          flags.number("iteration", 0, 0, std::numeric_limits<Index>::max())};
}

/// Also takes an index as diagnostics print it, with brackets and spaces.
Shape element_from(const Flags& flags) {
  Shape element;
  for (std::string item : flags.list("at")) {
    std::erase_if(item,
                  [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
    if (item.empty() && flags.text("at") == "[]") break;
    const char* end = item.data() + item.size();
    const auto [stop, error] = std::from_chars(item.data(), end, element.emplace_back());
    if (error != std::errc() || stop != end) flags.refuse("at", "an index such as 0,3,4,7");
  }
  return element;
}

/// For commands whose exit code 1 has a meaning of its own.
int with_unpredictable_as_error(const std::function<int()>& command) {
  int exit_code = 0;
  const std::vector<Diagnostic> failures = attempt([&] { exit_code = command(); });
  return failures.empty() ? exit_code
                          : std::max(conclude(failures), static_cast<int>(Verdict::error));
}

}  // namespace

int diff_command(const Words& words) {
  const FlagGroup own{"Diff",
                      {{"map", "FILE", "JSON that gives the device's file names and layouts"},
                       {"all", "", "List every tensor"},
                       {"json", "", "Print JSON"},
                       {"html", "FILE", "Write a page with the error by layer, and heat maps"},
                       {"overlay", "FILE", "Write node data for Model Explorer"}}};
  std::vector<FlagGroup> groups = with_model_flags(own);
  groups.insert(groups.begin() + 1, {tested_flags(), datapath_flags()});
  const Flags flags(diff_introduction, groups, words);
  if (flags.answer_help()) return 0;
  const bool runs_device = flags.has("target") || flags.has("sut");
  if (runs_device && flags.is_on("initialize_variable_tensor_from_numpy"))
    fail(flags_valid,
         "--initialize_variable_tensor_from_numpy with a device, which starts from the graph's own "
         "variables");
  Words operands = flags.operands(runs_device ? 1 : 2, 2,
                                  "a test descriptor or a graph, and the device's folder");
  const Device device = device_from(flags);
  const std::string title = (runs_device ? device.name() : operands[1]) + " against " + operands[0];
  std::optional<TemporaryFolder> unnamed;
  if (operands.size() == 1) operands.push_back(unnamed.emplace().path);

  return with_unpredictable_as_error([&] {
    const GivenTest test(operands[0], flags);
    if (test.has_random_inputs && !runs_device)
      warn({diagnose(inputs_are_the_devices,
                     "a graph alone, for which tosaref makes random inputs")});
    const Subject subject = subject_from(flags, test);
    if (runs_device) dump_from(device, subject, operands[1], patience_from(flags));
    const Diff result = diff(subject, {operands[1], flags.text("map")});
    for (const char* name : {"html", "overlay"}) {
      const Path path = flags.text(name);
      const auto is_compared = [&](const DiffRow& row) {
        return is_same_file(path, operands[1] / row.file);
      };
      if (flags.has(name) &&
          (subject.files.used_files().contains(path) || is_same_file(path, flags.text("map")) ||
           is_same_file(path, Path(operands[1]) / dump_index_file) ||
           std::ranges::any_of(result.rows, is_compared))) {
        flags.refuse(name, "a file that is neither the test's nor the device's");
      }
    }

    OutputFiles files;
    if (flags.has("html")) files.add(flags.text("html"), {as_bytes(diff_html(result, title))});
    if (flags.has("overlay")) files.add(flags.text("overlay"), {as_bytes(diff_overlay(result))});
    files.commit();
    fmt::print("{}",
               flags.is_on("json") ? diff_json(result) : diff_text(result, flags.is_on("all")));
    if (result.first() != nullptr) return 1;
    return result.count(DiffRow::not_judged) > 0 ? 2 : 0;
  });
}

int explain_command(const Words& words) {
  const FlagGroup own{"Element",
                      {{"tensor", "NAME", "The result of any operator"},
                       {"at", "INDEX", "One number for each axis, separated by commas"}}};
  std::vector<FlagGroup> groups = with_model_flags(with_tensor_flags(own));
  groups.insert(groups.begin() + 1, datapath_flags());
  const Flags flags(explain_introduction, groups, words);
  if (flags.answer_help()) return 0;
  const Path given = GivenTest::operand(flags);
  const TensorName tensor = tensor_from(flags, "tensor");
  const Explanation explanation =
      explain(subject_from(flags, GivenTest(given, flags)), tensor, element_from(flags));
  fmt::print("{}", explanation.text);
  std::fflush(stdout);
  return conclude(explanation.diagnostics);
}

int extract_command(const Words& words) {
  const FlagGroup own{"Excerpt",
                      {{"tensor", "NAME", "The result of the operator, or of the last one"},
                       {"from", "NAME", "The result of the first one"},
                       {"output_dir", "DIR", "A new or empty folder for the test"},
                       mlir_flag()}};
  const Flags flags(extract_introduction, with_model_flags(with_tensor_flags(own)), words);
  if (flags.answer_help()) return 0;
  const Path given = GivenTest::operand(flags);
  const Path folder = flags.required("output_dir");
  const TensorName last = tensor_from(flags, "tensor");
  const auto first = flags.has("from") ? std::optional(tensor_from(flags, "from")) : std::nullopt;
  const Index count = extract(subject_from(flags, GivenTest(given, flags)), first, last, folder,
                              {syntax_from(flags)});
  fmt::print("{} in {}\n", counted(count, "operator"), printable((folder / "desc.json").string()));
  return 0;
}

int reduce_command(const Words& words) {
  const FlagGroup own =
      tested_flags({{"output_dir", "DIR", "A new or empty folder for the test (default reduced)"},
                    shrink_flag(),
                    mlir_flag("Give the --sut MLIR, and write that: llvm24, llvm22 or generic")});
  const Flags flags(reduce_introduction, with_model_flags(own), words);
  if (flags.answer_help()) return 0;
  const Path given = GivenTest::operand(flags);
  const Path folder = flags.text("output_dir", "reduced");
  if (!flags.has("target")) std::ignore = flags.required("sut");
  require_empty(folder);
  const Index most_runs = shrink_runs_from(flags);
  Examiner examiner({device_from(flags), patience_from(flags), {syntax_from(flags)}});

  return with_unpredictable_as_error([&] {
    const GivenTest test(given, flags);
    const Subject subject = subject_from(flags, test);
    const std::optional<Reduction> reduction =
        fewest_operators(subject, examiner, [](const Reduction& part) {
          fmt::print("With {}, the device {}\n", counted(std::ssize(part.operators), "operator"),
                     part.failure.description());
          std::fflush(stdout);
        });
    if (!reduction) {
      stop_if_interrupted();
      fmt::print("The device passes this test, so there is nothing to reduce.\n");
      return 1;
    }
    const Failing smallest = shrink(*reduction, examiner, most_runs);
    write_bug_report(folder, smallest, examiner, rule_in_words);

    fmt::print("\n{}{} after {}:\n", examiner.settings.patience.stop ? "Interrupted. " : "",
               printable((folder / "desc.json").string()), counted(examiner.runs, "run"));
    const Region& main = smallest.test.graph.regions.front();
    for (const Value* value : computed_values(main)) {
      for (const Event& event : reduction->operators) {
        if (event.output(0).name == value->name)
          fmt::print("  {}, which gives {}\n", describe(event), quote(value->name));
      }
    }
    if (!smallest.failure.outcome.output.empty())
      fmt::print("The device printed:\n{}", indented(smallest.failure.outcome.output, "  | "));
    if (!examiner.has_ever_passed && !examiner.settings.device.is_target())
      fmt::print(
          "It passed no part that was tried, so the fault may lie in the command, not in an "
          "operator.\n");
    fmt::print("For its maintainers: {}\n", printable((folder / bug_report_file).string()));
    return 0;
  });
}

}  // namespace tosaref::cli
