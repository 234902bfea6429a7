#include <map>

#include "cli/model_flags.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/common_flags.h"
#include "cli/tosaref/device_flags.h"
#include "cli/tosaref/progress.h"
#include "conformance/report/report_folder.h"
#include "manual/pages.h"
#include "search/fuzzer.h"

namespace tosaref::cli {
namespace {

constexpr const char* fuzz_help = R"(Usage: tosaref fuzz [--target NAME|--sut COMMAND]

Runs random valid graphs on a device. It reduces each failure, groups the duplicates, and writes a
report on each fault. Without a device it tests tosaref's kernels against its plain loops.

  tosaref fuzz --target iree --seconds 1800
  tosaref fuzz --sut './device {desc} {output_dir}' --profile PRO-INT --count 5000

Exit codes: 0 no fault found, 1 some found, 3 not run, interrupted, or not all judged.
)";

Selection fuzzed_selection(const Flags& flags) {
  Features offered = offered_from(flags);
  if (!flags.has("extension")) offered = offered.without(all_extensions);
  if (!flags.has("tosa_version") && !needs_draft(offered.without(draft)))
    offered = offered.without(draft);
  return {offered, operators_from(flags, "operator")};
}

void print_faults(const FuzzSummary& summary, const FuzzRun& run) {
  std::map<std::string, Index> counts;
  for (const TestResult& result : summary.results.tests) {
    if (!result.fault.empty()) ++counts[result.fault];
  }
  for (const auto& [fault, count] : counts) fmt::print("{:6}  {}\n", count, fault);
  fmt::print("{}: {}; {}\n", counted(std::ssize(summary.results.tests), "graph"),
             summary.results.summary(), counted(std::ssize(counts), "distinct fault"));
  if (!run.examiner.device.is_none() && summary.device_seconds > 0)
    fmt::print("The device has taken {:.1f}% of the time.\n",
               100 * summary.device_seconds / summary.seconds);
  if (!summary.set_aside.empty())
    fmt::print("The earlier reports are now in {}\n", printable(summary.set_aside.string()));
  fmt::print("The report is {}\n", printable((run.report_dir / page_file).string()));
}

}  // namespace

int fuzz_command(const Words& words) {
  const FlagGroup device =
      tested_flags({{"bit_exact", "", "Ask for tosaref's very bits"},
                    mlir_flag("Give the --sut MLIR: llvm24, llvm22 or generic"),
                    jobs_flag("Graphs")});
  const FlagGroup graphs{
      "Graph",
      {{"profile", "LIST", "PRO-INT, PRO-FP or both (the default)"},
       {"extension", "LIST", "Such as EXT-INT16,EXT-CONTROLFLOW (default none)"},
       {"tosa_version", "VERSION", "1.0 (the default) or 1.1"},
       {"operator", "LIST", "Only these, and the RESHAPE, TILE and SLICE that join them"},
       seed_flag("other graphs"),
       {"count", "N", "Stop after so many graphs (default 1000, without --seconds)"},
       {"seconds", "N", "Start no graph after so long"}}};
  const FlagGroup files{
      "Report",
      {{"report_dir", "DIR", "For the reports and failures/ (default fuzz-report)"},
       {"resume", "", "Pass over the graphs that --report_dir has"},
       shrink_flag()}};
  const Flags flags(fuzz_help, {device, graphs, files}, words);
  if (flags.answer_help()) return 0;
  std::ignore = flags.operands(0, 0, "only flags");

  constexpr Index endless = INT32_MAX;
  FuzzRun run{
      .examiner = {device_from(flags),
                   patience_from(flags),
                   {syntax_from(flags)},
                   flags.is_on("bit_exact"),
                   /*wants_certainty=*/true},
      .model = {.has_draft_tolerances = options_from(flags).has_draft_tolerances, .threads = 1},
      .selection = fuzzed_selection(flags),
      .seed = seed_from(flags),
      .count = flags.number("count", flags.has("seconds") ? endless : 1000, 1, endless),
      .seconds = static_cast<double>(flags.number("seconds", endless, 1, endless)),
      .shrink_runs = shrink_runs_from(flags),
      .jobs = jobs_from(flags),
      .report_dir = flags.text("report_dir", "fuzz-report"),
      .resumes = flags.is_on("resume"),
      .rule_of = rule_in_words,
      // conform gives a command only binary graphs.
      .repeat_command = flags.has("sut") && flags.has("mlir")
                            ? "tosaref reduce" + repeated_flags(flags, {"tosa_version", "mlir"})
                            : "tosaref conform" + repeated_flags(flags, {"tosa_version"}) +
                                  (flags.is_on("bit_exact") ? " --bit_exact" : "")};
  if (flags.has("sut") && !flags.has("mlir")) require_working(run.examiner.device, flags);
  FuzzSummary summary;
  {
    Progress progress;
    Index failures = 0;
    Index unjudged = 0;
    run.on_progress = [&](const TestResult& result, bool is_new) {
      failures += result.has_failed() ? 1 : 0;
      if (is_new || (result.status == TestResult::not_judged && unjudged++ == 0))
        progress.print(fmt::format("{}: {}", result.name, result.message));
      progress.advance(run.count == endless ? 0 : run.count, failures,
                       flags.has("seconds") ? run.seconds : 0);
    };
    summary = fuzz(run);
  }
  print_faults(summary, run);
  const Results& results = summary.results;
  if (results.is_complete && results.count(TestResult::failed) > 0) return 1;
  if (results.all_passed()) return 0;
  if (!results.is_complete) fmt::print("To go on, run the same command with --resume\n");
  return static_cast<int>(Verdict::not_run);
}

}  // namespace tosaref::cli
