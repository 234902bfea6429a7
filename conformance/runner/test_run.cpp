#include "conformance/runner/test_run.h"

#include <algorithm>

#include "conformance/coverage.h"
#include "conformance/runner/device_run.h"
#include "conformance/runner/test_judge.h"
#include "conformance/suite.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "harness/device_trial.h"
#include "ops/custom/custom.h"
#include "ops/node.h"
#include "ops/signature.h"
#include "reference_model/check/check.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/plan/datapath_entries.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule within_time{Verdict::not_run, "conform.timeout",
                           "a test that ends sooner, or a higher --timeout"};

/// Whether tosaref was stopped by its own limits, or by the system's. That is no fault of the test
/// or the device.
bool is_our_limit(const Diagnostic& each) {
  return each.breaks(within_time) || each.breaks(memory_available) || each.breaks(system_allows) ||
         each.breaks(file_writable) || each.breaks(graph_rules::memory_within_limit) ||
         each.breaks(graph_rules::tensor_within_limit);
}

/// Like attempt(), but running out of time or memory is thrown again.
std::vector<Diagnostic> faults_of(const std::function<void()>& work) {
  std::vector<Diagnostic> faults = attempt(work);
  if (std::ranges::any_of(faults, [](const Diagnostic& each) {
        return each.breaks(within_time) || each.breaks(memory_available);
      }))
    throw Failure(std::move(faults));
  return faults;
}

std::string to_string(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& each :
       std::span(diagnostics).first(std::min<std::size_t>(diagnostics.size(), 5)))
    text += to_string(each);
  return text;
}

bool has_broken_down(const DeviceOutcome& outcome) {
  return outcome.kind == DeviceOutcome::crash || outcome.kind == DeviceOutcome::compiler_crash ||
         outcome.kind == DeviceOutcome::timeout;
}

class TestRun {
 public:
  TestRun(const Path& descriptor, const RunOptions& options, Trust trust, Path work_dir,
          const std::atomic<bool>& stop, TestResult& result)
      : test_(descriptor),
        options_(options),
        trust_(trust),
        work_dir_(std::move(work_dir)),
        stop_(stop),
        result_(result) {}

  bool waits_for_trust = false;
  bool has_not_started = false;

  /// False if the selection leaves the test out, or if it must wait. Throws a Failure if the test
  /// itself is at fault.
  bool run() {
    const TestMeta& meta = test_.meta;
    const Selection& selection = options_.selection;
    const Op named = parse_op(meta.operator_name);
    result_.op = named == Op::UNKNOWN ? meta.operator_name : to_string(named);
    result_.is_negative = meta.expected_failure;
    if (!result_.op.empty() && !selection.allows_operator(result_.op)) return false;
    if (meta.needs && !selection.allows(*meta.needs)) return false;
    if (!meta.unknown_extensions.empty()) {
      end(TestResult::skipped,
          fmt::format("it needs {}, which neither TOSA 1.0.2 nor the 1.1 draft has",
                      quote_list(meta.unknown_extensions)));
      return selection.offered == all_features;
    }

    graph_ = read_graph(test_.graph_path());
    test_.complete_lists(graph_);
    test_.files.resolve_input_shapes(graph_);
    const CheckedGraph checked = check_graph(graph_, options_.model);
    const bool is_of_draft = needs_draft(checked.needs) || test_.has_tag(tags::draft);
    if (is_of_draft && !selection.allows(draft)) return false;
    const Op op = result_.op.empty() ? operator_under_test(graph_) : named;
    if (op != Op::UNKNOWN) result_.op = to_string(op);
    if (!selection.allows_operator(result_.op) ||
        ((!meta.needs || meta.has_old_mx_name) && !selection.allows(checked.needs)))
      return false;
    result_.needs = meta.needs && !meta.has_old_mx_name ? *meta.needs : checked.needs;
    if ((result_.needs & any_profile).empty()) result_.needs = result_.needs | any_profile;
    if (is_of_draft) result_.needs = result_.needs | draft;
    if (std::ranges::any_of(checked.diagnostics,
                            [](const Diagnostic& each) { return each.breaks(plugin_loaded); })) {
      end(TestResult::skipped,
          "it has a CUSTOM operator, and no --custom_op_lib_path implements that");
      return true;
    }

    if (options_.datapath && options_.device.is_none() &&
        (meta.expected_failure ||
         (checked.diagnostics.empty() && !describes_any_node(*options_.datapath, checked.graph)))) {
      end(TestResult::skipped, "the datapath has no part in it");
      return true;
    }

    waits_for_trust = meta.expected_failure && trust_ == Trust::undecided;
    if (waits_for_trust) return false;
    if (meta.expected_failure) {
      inputs_ = test_.inputs(graph_);
      options_.device.is_none() ? expect_own_refusal() : expect_device_refusal(checked);
      return true;
    }
    if (!checked.diagnostics.empty()) throw Failure(checked.diagnostics);
    if (const TypeRow* row = row_under_test(checked, op)) result_.row = row_label(*row);
    inputs_ = test_.inputs(graph_);
    judge_results();
    return true;
  }

  /// For a test that a target has not passed.
  void keep_files(const Path& folder) {
    keep_repeatable(job_, expected_, found_, folder);
    if (!result_.message.ends_with('\n')) result_.message += '\n';
    if (fs::exists(folder))
      result_.message +=
          fmt::format("without tosaref: {}\n", shell_word((folder / "repeat.sh").string()));
  }

 private:
  void end(TestResult::Status status, const std::string& message) {
    result_.status = status;
    result_.message += message;
  }

  static std::string account_of(const DeviceOutcome& outcome, std::string_view complaint) {
    return fmt::format("the device {}{}\n{}", outcome.ending, complaint,
                       indented(outcome.output, "  | "));
  }

  void end_in_failure(TestResult::Cause cause, const DeviceOutcome& outcome,
                      std::string_view complaint = "") {
    end(TestResult::failed, account_of(outcome, complaint));
    result_.cause = has_broken_down(outcome) ? cause_of(outcome.kind, true) : cause;
  }

  /// False if the outcome is one that says nothing of right and wrong.
  bool is_answer(const DeviceOutcome& outcome) {
    if (outcome.kind == DeviceOutcome::unsupported) {
      end(TestResult::unsupported, account_of(outcome, ", and so does not support the test"));
    } else if (outcome.kind == DeviceOutcome::adapter_fault) {
      end(TestResult::not_judged, account_of(outcome, ". That is no verdict on it"));
    }
    return result_.status == TestResult::passed;
  }

  [[nodiscard]] Patience patience() const { return {options_.timeout_seconds, stop_}; }

  [[nodiscard]] Trial trial(bool loads_variables = false) const {
    Trial trial{graph_, options_.model, test_.in_graph_order(graph_, inputs_),
                test_.files.descriptor.variable_name};
    trial.options.outputs = test_.files.descriptor.ofm_name;
    if (loads_variables)
      trial.prepare = [this](const Model& model, Session& session) {
        test_.files.load_variables(model, session);
      };
    trial.new_watchdog = [this]() -> Watchdog {
      return [this, watch = Stopwatch()] {
        if (stop_ || watch.seconds() > options_.timeout_seconds)
          fail(within_time, "tosaref did not finish within {} s", options_.timeout_seconds);
      };
    };
    return trial;
  }

  static std::vector<Tensor> run_model(const Trial& trial) {
    return run_trial(trial, Model(trial.graph, trial.options));
  }

  DeviceOutcome run_device(const DeviceRun& run) {
    job_ = {run.descriptor, run.output_dir, work_dir_ / "repeat", result_.needs,
            options_.model.level};
    DeviceOutcome outcome = options_.device.run(job_, patience());
    has_not_started = outcome.kind == DeviceOutcome::not_started;
    return outcome;
  }

  void expect_own_refusal() {
    const Verdict wanted =
        test_.has_tag(tags::unpredictable) ? Verdict::unpredictable : Verdict::error;
    const std::vector<Diagnostic> found = faults_of([&] { run_model(trial()); });
    const std::string rule = test_.broken_rule();
    // As the draft grows, a stored test may come to break another rule than the one that it names.
    if (verdict_of(found) == wanted || std::ranges::count(found, rule, &Diagnostic::rule) > 0)
      return;
    end(TestResult::failed,
        fmt::format("the verdict is {}, and the descriptor expects {}. {}\n{}",
                    to_string(verdict_of(found)), to_string(wanted),
                    printable(test_.meta.expected_failure_desc), to_string(found)));
    result_.cause = TestResult::no_refusal;
  }

  void expect_device_refusal(const CheckedGraph& checked) {
    const DeviceOutcome outcome = run_device(DeviceRun(test_, inputs_, work_dir_));
    if (!is_answer(outcome)) {
      // Of types that no row has, "unsupported" is the very truth.
      const auto is_of_types = [](const Diagnostic& each) {
        return each.breaks(signature_rules::types_supported);
      };
      if (outcome.kind == DeviceOutcome::unsupported && trust_ == Trust::earned &&
          std::ranges::any_of(checked.diagnostics, is_of_types)) {
        result_.status = TestResult::passed;
        result_.message.clear();
      }
      return;
    }
    if (test_.has_tag(tags::unpredictable)) {
      if (has_broken_down(outcome) || outcome.kind == DeviceOutcome::not_started)
        return end_in_failure(TestResult::crash, outcome,
                              ", on a test to which it may give any answer");
      end(TestResult::unpredictable, "any answer is legal");
    } else if (outcome.kind != DeviceOutcome::refused &&
               outcome.kind != DeviceOutcome::compiler_error) {
      end_in_failure(TestResult::no_refusal, outcome,
                     fmt::format(", and should refuse the graph{}. {}",
                                 options_.device.is_target() ? "" : " with 2",
                                 printable(test_.meta.expected_failure_desc)));
    } else if (trust_ == Trust::lacking) {
      end_in_failure(TestResult::unproven_refusal, outcome,
                     ", but has run no valid graph, not even a trivial one. So that may be its own "
                     "error, and no refusal");
    }
  }

  DeviceAnswer device_answer(const std::vector<Tensor>& ours) {
    if (options_.device.is_target()) {
      DeviceAnswer answer = run_on(options_.device, plain_test(trial()), work_dir_, patience());
      job_ = answer.job;
      return answer;
    }
    const DeviceRun run(test_, inputs_, work_dir_);
    DeviceAnswer answer{.outcome = run_device(run)};
    if (answer.outcome.kind == DeviceOutcome::ran)
      answer.faults = faults_of([&] { answer.results = run.results(ours); });
    return answer;
  }

  /// Empty if the test has its verdict already.
  std::vector<Tensor> device_results(const std::vector<Tensor>& ours) {
    expected_ = ours;
    const auto [job, outcome, results, faults] = device_answer(ours);
    if (is_answer(outcome) && results.empty()) {
      end_in_failure(cause_of(outcome.kind, options_.device.is_target()), outcome,
                     faults.empty() ? "" : ", and left no usable output");
      result_.message += to_string(faults);
    }
    return found_ = results;
  }

  /// A device may start from the graph's initial variables, or from the test's files. Arm's model
  /// has a flag for that.
  [[nodiscard]] std::vector<TestJudge> judges(std::optional<Trial>& first) const {
    const std::vector<std::string>& files = test_.files.descriptor.variable_file;
    const auto exists = [&](const std::string& file) {
      return fs::exists(test_.files.input_dir / file);
    };
    std::vector<TestJudge> judges;
    std::vector<Diagnostic> faults;
    for (const bool loads_variables : {false, true}) {
      if (loads_variables && (files.empty() || !std::ranges::all_of(files, exists))) break;
      Trial start = trial(loads_variables);
      // tosaref's kernels are a device too, and for an exact result their judge is the plain loops.
      const auto& entries = test_.meta.compliance;
      if (options_.device.is_none() && !entries.empty() &&
          entries.begin()->second.accuracy.mode == Accuracy::exact)
        start.options.engine = Engine::reference;
      if (options_.bit_exact) start.options.datapath = options_.datapath;
      faults = faults_of([&] { judges.emplace_back(test_, start, options_.bit_exact); });
      if (faults.empty() && !first) first = trial(loads_variables);
    }
    if (judges.empty()) throw Failure(faults);
    // A stored result is that of one start, and demands nothing of the other.
    for (Index i : range(judges.size() == 2 ? 2 : 0)) {
      if (!judges[i].accepts_stored() && judges[1 - i].accepts_stored()) judges[i].forget_stored();
    }
    return judges;
  }

  void judge_results() {
    // Ours come first: a test that turns out unpredictable says nothing of the device.
    std::optional<Trial> own;
    std::vector<TestJudge> starts = judges(own);
    own->options.datapath = options_.datapath;
    const std::vector<Tensor> results =
        options_.device.is_none() ? run_model(*own) : device_results(starts.front().ours());
    if (results.empty()) return;
    const TestResult unjudged = result_;
    for (TestJudge& start : starts) {
      TestResult verdict = unjudged;
      start.judge(results, verdict);
      if (!options_.datapath) verdict.margin.reset();
      if (&start == &starts.front() || verdict.status == TestResult::passed)
        result_ = std::move(verdict);
      if (result_.status == TestResult::passed) return;
    }
  }

  StoredTest test_;
  const RunOptions& options_;
  Trust trust_;
  Path work_dir_;
  const std::atomic<bool>& stop_;
  TestResult& result_;
  Graph graph_;
  std::vector<Tensor> inputs_;
  DeviceJob job_;
  std::vector<Tensor> expected_;
  std::vector<Tensor> found_;
};

/// A name as one part of a path, whatever it holds. Different names give different ones.
std::string folder_name(const std::string& name) {
  std::string flat = name.substr(name.size() - std::min<std::size_t>(name.size(), 230));
  if (flat != name || name.find('+') != std::string::npos || name.starts_with('.'))
    flat = fmt::format("{:016x}-{}", Random(0, name).next(), flat);
  std::ranges::replace(flat, '/', '+');
  return flat;
}

}  // namespace

TestOutcome run_test(const FoundTest& test, const RunOptions& options, Trust trust,
                     const Path& work_dir, const std::atomic<bool>& stop) {
  const Stopwatch watch;
  TestResult result{.name = test.name};
  const Path folder =
      options.keep_dir.empty() ? work_dir : options.keep_dir / folder_name(test.name);
  bool is_selected = true;
  TestOutcome outcome;
  const std::vector<Diagnostic> faults = outcome_of([&] {
    TestRun run(test.descriptor, options, trust, folder, stop, result);
    is_selected = run.run();
    outcome = {{}, run.waits_for_trust, run.has_not_started};
    if (result.is_bad() && !options.failures_dir.empty() && !stop)
      run.keep_files(options.failures_dir / folder_name(test.name));
  });
  // A fault of ours is neither the test's nor the device's, so it ends the run.
  if (verdict_of(faults) == Verdict::internal_error)
    concerning_file(test.descriptor, [&] { throw InternalError(faults.front()); });
  if (!is_selected || stop) return {.waits_for_trust = outcome.waits_for_trust};

  if (std::ranges::any_of(faults, is_our_limit)) {
    result.status = TestResult::not_judged;
    result.message =
        "tosaref could not judge the test. Raise the limit, and --resume tries it again\n" +
        to_string(faults);
  } else if (!faults.empty()) {
    result.status = TestResult::invalid;
    result.message = "the test itself cannot be run\n" + to_string(faults);
  }
  if (result.is_bad() || result.status == TestResult::unsupported)
    result.command = options.repeat_command + " " +
                     shell_word(fs::absolute(test.descriptor).lexically_normal().string());
  result.seconds = watch.seconds();
  outcome.result = std::move(result);
  return outcome;
}

}  // namespace tosaref
