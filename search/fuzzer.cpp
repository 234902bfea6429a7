#include "search/fuzzer.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "conformance/catalogue/random_graph.h"
#include "conformance/report/report_folder.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "debug/reduce/shrink.h"
#include "platform/threads.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

std::string operators_of(const TestCase& test) {
  std::set<std::string_view> names;
  for (const Node& node : test.graph.regions.front().nodes) {
    if (!is_constant_node(node.op)) names.insert(to_string(node.op));
  }
  return fmt::to_string(fmt::join(names, "+"));
}

/// A compiler's message says where it has gone wrong, whichever operators have led there.
bool names_its_fault(const Examination& failure) {
  const DeviceOutcome::Kind kind = failure.outcome.kind;
  return (kind == DeviceOutcome::compiler_error || kind == DeviceOutcome::refused) &&
         !failure.detail.empty();
}

/// The key by which duplicates are grouped. It says only "floats" or "integers", because one
/// mistake usually affects every type of its kind.
std::string fault_of(const Failing& failing) {
  if (names_its_fault(failing.failure)) return "the device " + failing.failure.description();
  const Region& main = failing.test.graph.regions.front();
  const Node& first = *std::ranges::find_if_not(main.nodes, is_constant_node, &Node::op);
  const bool has_floats = std::ranges::any_of(values_of(main, first.inputs), [](const Value* each) {
    return is_floating_point(each->type.dtype);
  });
  return fmt::format("on {} of {}, the device {}", operators_of(failing.test),
                     has_floats ? "floats" : "integers", failing.failure.description());
}

class Fuzzer {
 public:
  explicit Fuzzer(const FuzzRun& run) : run_(run), reports_(run.report_dir) {
    results_ = {
        .identity = {run.examiner.device.name(), run.examiner.is_bit_exact,
                     to_string(run.selection), fmt::format("random graphs of seed {}", run.seed),
                     std::string(run.model.level.name)},
        .is_filtered = true};
    if (auto earlier = run.resumes ? reports_.resume(results_) : std::nullopt) {
      results_.tests = std::move(earlier->tests);
      std::erase_if(results_.tests,
                    [](const TestResult& each) { return each.status == TestResult::not_judged; });
    } else {
      summary_.set_aside = reports_.set_aside();
    }
    for (const TestResult& result : results_.tests) {
      done_.insert(result.name);
      if (!result.fault.empty() && fs::exists(folder_for(result)))
        folders_.emplace(result.fault, folder_for(result));
    }
    journal_.emplace(reports_.path / journal_file, results_);
  }

  FuzzSummary run() {
    const Index workers = run_.jobs > 0 ? run_.jobs : platform::usable_cores();
    platform::for_each_in_parallel(workers, workers, [&](Index /*item*/, Index /*worker*/) {
      try {
        work();
      } catch (...) {
        has_failed_ = true;
        throw;
      }
    });
    results_.is_complete = !stop();
    results_.has_run_valid_graph = std::ranges::any_of(results_.tests, &TestResult::shows_a_run);
    std::ranges::sort(results_.tests, {}, &TestResult::name);
    reports_.write(results_);
    summary_.results = std::move(results_);
    return std::move(summary_);
  }

 private:
  [[nodiscard]] bool stop() const { return run_.examiner.patience.stop; }

  [[nodiscard]] Path folder_for(const TestResult& result) const {
    return reports_.path / failures_folder /
           (result.name + "-" + FileNames().claim(lower_case(result.op)));
  }

  void work() {
    Examiner examiner(run_.examiner);
    const Stopwatch busy;
    while (!stop() && !has_failed_ && watch_.seconds() < run_.seconds) {
      const Index number = next_++;
      if (number >= run_.count) break;
      TestResult result{.name = fmt::format("graph-{:06}", number)};
      if (done_.contains(result.name)) continue;
      const Stopwatch watch;
      const bool is_new = try_graph(result, examiner);
      result.seconds = watch.seconds();
      if (stop()) break;
      const std::lock_guard lock(mutex_);
      journal_->add(result);
      run_.on_progress(results_.tests.emplace_back(std::move(result)), is_new);
    }
    const std::lock_guard lock(mutex_);
    summary_.device_seconds += examiner.device_seconds;
    summary_.seconds += busy.seconds();
  }

  /// Returns whether it has shown a new fault.
  bool try_graph(TestResult& result, Examiner& examiner) {
    Random random(run_.seed, result.name);
    Failing whole{random_device_graph(random, run_.selection)};
    whole.test.options = run_.model;
    const Examination& failure = whole.failure = examiner.examine(whole.test);
    if (failure.passes() || stop()) return false;
    const DeviceOutcome& outcome = failure.outcome;
    if (outcome.kind == DeviceOutcome::unsupported ||
        outcome.kind == DeviceOutcome::adapter_fault) {
      result.status = outcome.kind == DeviceOutcome::unsupported ? TestResult::unsupported
                                                                 : TestResult::not_judged;
      result.message =
          fmt::format("the device {}\n{}", outcome.ending, indented(outcome.output, "  | "));
      return false;
    }

    const bool is_duplicate = names_its_fault(failure) && is_claimed(fault_of(whole));
    const Failing part = is_duplicate ? whole : fewest_operators_of(whole, examiner);
    result.status = TestResult::failed;
    result.cause = part.failure.is_wrong()
                       ? TestResult::wrong_result
                       : cause_of(outcome.kind, run_.examiner.device.is_target());
    result.op = is_duplicate ? "" : operators_of(part.test);
    result.fault = fault_of(part);
    const auto [folder, is_new] = claim(result);
    result.message =
        fmt::format("{}\n{} {}\n", result.fault, is_new ? "see" : "it is a duplicate of",
                    (folder / bug_report_file).string());
    result.command =
        run_.repeat_command + " " + shell_word(fs::absolute(folder / "desc.json").string());
    if (!is_new) return false;
    fs::remove_all(folder);
    write_bug_report(folder, shrink(part, examiner, run_.shrink_runs), examiner, run_.rule_of);
    write_test(folder / ".original", whole.test, {}, /*with_expected=*/true, run_.examiner.form);
    // A resumed run makes it again.
    if (stop()) fs::remove_all(folder);
    return true;
  }

  /// The whole, if no part fails like it.
  Failing fewest_operators_of(const Failing& whole, Examiner& examiner) const {
    const TemporaryFolder folder;
    write_test(folder.path, whole.test, {});
    const Subject subject(folder.path / "desc.json", run_.model, /*loads_variables=*/false);
    Failing part = whole;
    attempt([&] {
      fewest_operators(subject, examiner, [&](const Reduction& found) {
        if (found.failure.symptom == whole.failure.symptom) part = found;
      });
    });
    return part;
  }

  bool is_claimed(const std::string& fault) {
    const std::lock_guard lock(mutex_);
    return folders_.contains(fault);
  }

  /// The folder of the fault's first failure, and whether this is that.
  std::pair<Path, bool> claim(const TestResult& result) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = folders_.emplace(result.fault, folder_for(result));
    return {entry->second, is_new};
  }

  const FuzzRun& run_;
  ReportFolder reports_;
  Results results_;
  std::optional<Journal> journal_;
  std::set<std::string> done_;
  std::map<std::string, Path> folders_;  ///< by fault
  FuzzSummary summary_;
  Stopwatch watch_;
  std::atomic<Index> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
};

}  // namespace

FuzzSummary fuzz(const FuzzRun& run) { return Fuzzer(run).run(); }

}  // namespace tosaref
