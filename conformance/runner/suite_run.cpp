#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "conformance/report/report_folder.h"
#include "conformance/runner/stored_test.h"
#include "conformance/runner/test_run.h"
#include "conformance/runner/trivial_test.h"
#include "core/random.h"
#include "core/text.h"
#include "platform/threads.h"
#include "schema/datapath/datapath_file.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule selects_tests{Verdict::not_run, "conform.selection",
                             "filters that select some test"};
constexpr Rule keep_dir_is_ours{Verdict::not_run, "conform.keep_dir",
                                "a new or empty folder, or one that was a --keep_dir before"};

std::string describe(const std::vector<FoundTest>& tests) {
  std::uint64_t fingerprint = 0;
  std::set<std::string> origins;
  for (const FoundTest& test : tests) {
    fingerprint = Random(fingerprint, test.name).next();
    // An unreadable descriptor is that test's own fault.
    attempt([&] { fingerprint = Random(fingerprint, as_text(map_file(test.descriptor))).next(); });
    if (!test.origin.empty()) origins.insert(test.origin + ", ");
  }
  return fmt::format("{} ({}fingerprint {:016x})", counted(std::ssize(tests), "test"),
                     fmt::join(origins, ""), fingerprint);
}

/// A run does not resume with a datapath whose file has changed.
std::string device_name(const RunOptions& options) {
  if (!options.datapath) return options.device.name();
  return fmt::format("{} with the datapath {} ({:08x})", options.device.name(),
                     options.datapath->name,
                     Random(0, one_line(json_of(*options.datapath))).next() >> 32);
}

class SuiteRunner {
 public:
  SuiteRunner(const std::vector<FoundTest>& tests, const RunOptions& options, const SuiteRun& run,
              const std::atomic<bool>& stop)
      : tests_(tests),
        options_(options),
        run_(run),
        stop_(stop),
        results_{.identity = {device_name(options), options.bit_exact, to_string(options.selection),
                              run.report_dir.empty() ? "" : describe(tests),
                              std::string(options.model.level.name)},
                 .shard = run.shard,
                 .is_filtered = options.selection.is_filtered() ||
                                std::ranges::any_of(tests, &FoundTest::lacks_siblings)} {}

  Results run() {
    if (!options_.keep_dir.empty()) claim_keep_dir();
    if (!run_.report_dir.empty()) open_reports();
    if (options_.device.is_none() || std::ranges::any_of(results_.tests, &TestResult::shows_a_run))
      trust_ = Trust::earned;

    const Tests pending = pending_tests();
    total_ = std::ssize(pending);
    const Tests waiting = run_all(pending);
    if (!waiting.empty() && trust_ == Trust::undecided && !stop_)
      trust_ = runs_trivial_test() ? Trust::earned : Trust::lacking;
    run_all(waiting);
    return finish();
  }

 private:
  using Tests = std::vector<const FoundTest*>;
  enum class Presence { assumed, found, missing };  ///< of the device's program

  /// Each test's folder in it is emptied before use, so it must not be one of the user's.
  void claim_keep_dir() {
    const Path& folder = options_.keep_dir;
    if (!is_vacant(folder) && !fs::exists(folder / keep_dir_mark))
      concerning_file(folder, [] { fail(keep_dir_is_ours, "it holds other things"); });
    fs::create_directories(folder);
    require_held(keep_dir_lock_.emplace(folder / keep_dir_mark), folder);
  }

  void open_reports() {
    reports_.emplace(run_.report_dir);
    if (const auto earlier = run_.resumes ? reports_->resume(results_) : std::nullopt) {
      keep_what_still_holds(*earlier);
      if (run_.on_resume && !results_.tests.empty()) run_.on_resume(results_);
    } else {
      if (run_.resumes)
        results_.warnings.emplace_back("there was no run to resume, so this one began anew");
      set_aside_ = reports_->set_aside();
    }
    journal_.emplace(reports_->path / journal_file, results_);
  }

  /// A result says nothing if the device has had no verdict, or if the test's files have changed
  /// since.
  void keep_what_still_holds(const Results& earlier) {
    for (const TestResult& result : earlier.tests) {
      if (result.status == TestResult::invalid || result.status == TestResult::not_judged ||
          result.cause == TestResult::unproven_refusal)
        continue;
      const auto test = std::ranges::lower_bound(tests_, result.name, {}, &FoundTest::name);
      if (test != tests_.end() &&
          (result.fingerprint.empty() || result.fingerprint == fingerprint_of(*test)))
        results_.tests.push_back(result);
    }
  }

  [[nodiscard]] std::string fingerprint_of(const FoundTest& test) const {
    std::string fingerprint = "unreadable";
    attempt([&] { fingerprint = StoredTest(test.descriptor).fingerprint(); });
    // The tolerances are part of what a result was for.
    return fingerprint + (options_.model.has_draft_tolerances ? "-1.1" : "");
  }

  [[nodiscard]] Tests pending_tests() const {
    std::set<std::string_view> done;
    for (const TestResult& test : results_.tests) done.insert(test.name);
    // Neighbours take about as long as each other, so dealing them out in turn balances the shards.
    Tests pending;
    Index position = 0;
    for (const FoundTest& test : tests_) {
      if (!options_.selection.allows_name(test.name)) continue;
      if (position++ % run_.shard.count == run_.shard.number - 1 && !done.contains(test.name))
        pending.push_back(&test);
    }
    return pending;
  }

  /// Returns those that wait for the trust to be decided.
  Tests run_all(const Tests& tests) {
    Tests waiting;
    platform::for_each_in_parallel(std::ssize(tests), run_.jobs, [&](Index item, Index /*worker*/) {
      if (stop_ || presence_ == Presence::missing) return;
      const Path work_dir = work_.path / std::to_string(tests[item] - tests_.data());
      // Before the run, so that a file which changes meanwhile counts as changed.
      const std::string fingerprint = journal_ ? fingerprint_of(*tests[item]) : "";
      TestOutcome outcome = run_test(*tests[item], options_, trust_, work_dir, stop_);
      std::error_code
          ignored;  // a device may leave what cannot be removed, and that harms no other test
      fs::remove_all(work_dir, ignored);

      const std::lock_guard lock(mutex_);
      if (outcome.waits_for_trust) return waiting.push_back(tests[item]);
      if (outcome.has_not_started && trust_ != Trust::earned && presence_ == Presence::assumed)
        look_for_device();
      if (outcome.result) outcome.result->fingerprint = fingerprint;
      record(outcome.result);
    });
    return waiting;
  }

  bool runs_trivial_test() {
    return try_trivial_tests(options_, work_.path, stop_).result->shows_a_run();
  }

  /// A mistyped command would fail every test, and so it ends the run. One that lacks a tool only
  /// for some tests does not.
  void look_for_device() {
    if (!try_trivial_tests(options_, work_.path, stop_).has_not_started) {
      presence_ = Presence::found;
      return;
    }
    presence_ = Presence::missing;
    trust_ = Trust::lacking;
    results_.warnings.emplace_back(
        "the run has ended early, because the shell cannot start the device. Check that the "
        "program of --sut exists and may be run");
  }

  void record(std::optional<TestResult>& result) {
    if (result) {
      if (result->shows_a_run()) trust_ = Trust::earned;
      // A run that resumes must try that test again.
      if (journal_ && presence_ != Presence::missing) journal_->add(*result);
      run_.expectations.apply_to(*result);
      results_.tests.push_back(*result);
    }
    if (run_.on_progress) run_.on_progress(result ? &*result : nullptr, total_);
  }

  /// One mistyped word in a list would leave its tests out unseen.
  void warn_of_idle_filters() {
    for (const std::string& pattern : options_.selection.names) {
      const Selection alone{.names = {pattern}};
      if (std::ranges::none_of(tests_,
                               [&](const FoundTest& test) { return alone.allows_name(test.name); }))
        results_.warnings.push_back(fmt::format("--name {} matches no test", quote(pattern)));
    }
    if (!results_.is_complete || run_.shard.count > 1) return;
    for (const std::string& name : options_.selection.operators) {
      if (std::ranges::count(results_.tests, name, &TestResult::op) == 0)
        results_.warnings.push_back(fmt::format("--operator {} matches no test", name));
    }
  }

  Results finish() {
    results_.is_complete = !stop_ && presence_ != Presence::missing;
    if (results_.tests.empty() && results_.is_complete && run_.shard.count == 1) {
      if (reports_) reports_->bring_back(set_aside_);
      fail(selects_tests, "the filters select none of {}", counted(std::ssize(tests_), "test"));
    }
    const auto is_answer = [&](const TestResult& test) {
      return test.status == TestResult::unpredictable ||
             (test.has_failed() && run_.expectations.known_failures);
    };
    if (trust_ == Trust::undecided && !stop_ && std::ranges::any_of(results_.tests, is_answer) &&
        runs_trivial_test())
      trust_ = Trust::earned;
    results_.has_run_valid_graph = trust_ == Trust::earned;
    std::ranges::sort(results_.tests, {}, &TestResult::name);
    run_.expectations.apply_to(results_);
    warn_of_idle_filters();
    if (reports_) reports_->write(results_);
    if (run_.on_set_aside && !set_aside_.empty()) run_.on_set_aside(set_aside_);
    return std::move(results_);
  }

  const std::vector<FoundTest>& tests_;
  const RunOptions& options_;
  const SuiteRun& run_;
  const std::atomic<bool>& stop_;
  Results results_;
  std::optional<platform::FileLock> keep_dir_lock_;
  std::optional<ReportFolder> reports_;
  Path set_aside_;
  std::atomic<Presence> presence_ = Presence::assumed;
  std::optional<Journal> journal_;
  TemporaryFolder work_;
  std::atomic<Trust> trust_ = Trust::undecided;
  Index total_ = 0;
  std::mutex mutex_;
};

}  // namespace

Results run_suite(const std::vector<FoundTest>& tests, const RunOptions& options,
                  const SuiteRun& run, const std::atomic<bool>& stop) {
  return SuiteRunner(tests, options, run, stop).run();
}

}  // namespace tosaref
