#include <algorithm>

#include "conformance/coverage.h"
#include "conformance/runner/runner.h"
#include "conformance/runner/stored_test.h"
#include "conformance/suite.h"
#include "core/planes.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "harness/device_command.h"
#include "ops/custom/custom.h"
#include "reference_model/check/check.h"
#include "schema/graph/file.h"
#include "schema/tensor/npy.h"
#include "verif/judgement.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule within_time{Verdict::not_run, "conform.timeout",
                           "a test that ends sooner, or a higher --timeout"};

constexpr Rule compliance_fits{Verdict::not_run, "compliance.type",
                               "the type of the graph's output"};

std::string to_string(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& each :
       std::span(diagnostics).first(std::min<std::size_t>(diagnostics.size(), 5)))
    text += to_string(each);
  return text;
}

/// The position of the output that holds the scales of another, or -1.
Index scales_among(const std::vector<const Value*>& outputs, Index values,
                   const Compliance& compliance) {
  if (compliance.scale_tensor_name.empty()) return -1;
  const auto found = std::ranges::find(outputs, compliance.scale_tensor_name, &Value::name);
  const TensorType& type = outputs[values]->type;
  const bool fits = found != outputs.end() && (*found)->type == scale_plane(type) &&
                    block_scaled_type(type.dtype) != DType::Unknown &&
                    type.shape.count() == (*found)->type.shape.count() * block_size;
  return fits ? found - outputs.begin() : -1;
}

class TestRun {
 public:
  TestRun(const Path& descriptor, const RunOptions& options, Path work_dir,
          const std::atomic<bool>& stop, TestResult& result)
      : test_(descriptor),
        options_(options),
        work_dir_(std::move(work_dir)),
        stop_(stop),
        result_(result) {}

  /// False if the selection leaves the test out. Throws a Failure if the test itself is at fault.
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
    only_operator_ = operator_under_test(graph_);
    test_.complete_lists(graph_);
    test_.files.resolve_input_shapes(graph_);
    const CheckedGraph checked = check_graph(graph_, options_.model);
    const bool is_of_draft = needs_draft(checked.needs) || test_.has_tag(tags::draft);
    if (is_of_draft && !selection.allows(draft)) return false;
    const Op op = result_.op.empty() ? only_operator_ : named;
    if (op != Op::UNKNOWN) result_.op = to_string(op);
    if (!selection.allows_operator(result_.op) ||
        ((!meta.needs || meta.has_old_mx_name) && !selection.allows(checked.needs)))
      return false;
    if (std::ranges::any_of(checked.diagnostics,
                            [](const Diagnostic& each) { return each.breaks(plugin_loaded); })) {
      end(TestResult::skipped,
          "it has a CUSTOM operator, and no --custom_op_lib_path implements that");
      return true;
    }

    if (meta.expected_failure) {
      inputs_ = test_.inputs(graph_);
      options_.device.empty() ? expect_own_refusal() : expect_device_refusal();
      return true;
    }
    if (!checked.diagnostics.empty()) throw Failure(checked.diagnostics);
    if (const TypeRow* row = row_under_test(checked, op)) result_.row = row_label(*row);
    inputs_ = test_.inputs(graph_);
    judge_outputs();
    return true;
  }

 private:
  void end(TestResult::Status status, const std::string& message) {
    result_.status = status;
    result_.message += message;
  }

  [[nodiscard]] Model model(bool is_precise) const {
    Options options = options_.model;
    options.precise = is_precise;
    options.outputs = test_.files.descriptor.ofm_name;
    return Model(graph_, options);
  }

  [[nodiscard]] Session::Reference run_model(const Model& model) const {
    const std::vector<Tensor> ordered = test_.in_graph_order(graph_, inputs_);
    const Stopwatch watch;
    Session session(model);
    session.set_watchdog([&] {
      if (stop_ || watch.seconds() > options_.timeout_seconds)
        fail(within_time, "tosaref did not finish within {} s", options_.timeout_seconds);
    });
    return model.options().precise ? session.run_with_bounds(ordered)
                                   : Session::Reference{session.run(ordered)};
  }

  ProcessOutcome run_device() {
    const Path descriptor = test_.descriptor_for_device(inputs_, work_dir_ / "test");
    fs::remove_all(output_dir());
    fs::create_directories(output_dir());
    return tosaref::run_device(options_.device, descriptor, output_dir(), options_.timeout_seconds,
                               stop_);
  }

  [[nodiscard]] Path output_dir() const { return work_dir_ / "output"; }

  void fail_device(const ProcessOutcome& outcome, std::string_view complaint = "") {
    end(TestResult::failed, fmt::format("the device {}{}\n", outcome.ending, complaint));
    result_.message += indented(outcome.last_output, "  | ");
  }

  void expect_own_refusal() {
    const Verdict wanted =
        test_.has_tag(tags::unpredictable) ? Verdict::unpredictable : Verdict::error;
    const std::vector<Diagnostic> found = attempt([&] { std::ignore = run_model(model(false)); });
    const std::string rule = test_.broken_rule();
    // As the draft grows, a stored test may come to break another rule than the one that it names.
    if (verdict_of(found) == wanted || std::ranges::count(found, rule, &Diagnostic::rule) > 0)
      return;
    end(TestResult::failed,
        fmt::format("the verdict is {}, and the descriptor expects {}. {}\n{}",
                    to_string(verdict_of(found)), to_string(wanted),
                    printable(test_.meta.expected_failure_desc), to_string(found)));
  }

  void expect_device_refusal() {
    const ProcessOutcome outcome = run_device();
    if (test_.has_tag(tags::unpredictable)) {
      // Any answer is legal. 126 and 127 are the shell's, for a command that did not even start.
      const int code = outcome.exit_code.value_or(127);
      if (code == 126 || code == 127)
        fail_device(outcome, ", on a test to which it may give any answer");
    } else if (outcome.exit_code != static_cast<int>(Verdict::error)) {
      fail_device(outcome, fmt::format(", and should refuse the graph with 2. {}",
                                       printable(test_.meta.expected_failure_desc)));
    }
  }

  /// Empty if the device has failed already.
  std::vector<Tensor> device_outputs(const Model& ordinary) {
    const ProcessOutcome outcome = run_device();
    std::vector<Tensor> outputs;
    if (outcome.exit_code != 0) return fail_device(outcome), outputs;
    const std::vector<Diagnostic> faults = attempt([&] {
      for (const Value* output : ordinary.outputs()) {
        // A copy, because a file that is mapped can still be cut short.
        const Tensor mapped = read_npy(output_dir() / test_.output_name(std::ssize(outputs)),
                                       output->type, FloatWidth::same);
        outputs.push_back(mapped.copy());
      }
    });
    if (faults.empty()) return outputs;
    fail_device(outcome, ", and left no usable output");
    result_.message += to_string(faults);
    return {};
  }

  void judge_outputs() {
    const Model ordinary = model(false);
    const std::vector<const Value*> values = ordinary.outputs();
    const bool is_own = options_.device.empty();
    const auto compliance_of = [&](const Value* output) -> const Compliance* {
      const auto found = test_.meta.compliance.find(output->name);
      if (found == test_.meta.compliance.end() || options_.bit_exact) return nullptr;
      if (found->second.dtype != value_type(output->type.dtype))
        fail(compliance_fits, "{} for {}, which is {}", found->second.dtype, quote(output->name),
             output->type);
      return &found->second;
    };

    // Ours come first: a test that turns out unpredictable says nothing of the device.
    const auto is_judged = [&](const Value* output) { return compliance_of(output) != nullptr; };
    const Session::Reference precise =
        std::ranges::any_of(values, is_judged) ? run_model(model(true)) : Session::Reference{};
    const std::vector<Tensor> own = is_own || !std::ranges::all_of(values, is_judged)
                                        ? run_model(ordinary).outputs
                                        : std::vector<Tensor>{};
    const std::vector<Tensor> outputs = is_own ? own : device_outputs(ordinary);

    for (Index i : range(std::ssize(outputs))) {
      const std::string& name = values[i]->name;
      const Compliance* compliance = compliance_of(values[i]);
      const std::optional<Tensor> stored = test_.stored_result(i, values[i]->type);
      if (compliance != nullptr) {
        const Index scales = scales_among(values, i, *compliance);
        const auto whole = [&](const std::vector<Tensor>& all) {
          return scales < 0 ? all[i] : join_planes({all[i], all[scales]});
        };
        if (!accept(name, "the precise run",
                    judge(whole(outputs), whole(precise.outputs), precise.bounds[i],
                          compliance->accuracy.given_bounds(
                              test_.files.descriptor.bounds_file_required))))
          continue;
        if (const std::optional<Tensor> input = input_with_table(ordinary, *values[i])) {
          accept(name, "the specification's table",
                 judge_special_values(*input, outputs[i], precise.outputs[i]));
        }
        // An inexact result that is stored is only one of those that are legal.
        if (stored && compliance->accuracy.mode == Accuracy::exact)
          accept(name, "the stored result", judge(outputs[i], *stored, {}, {}));
      } else {
        const Tensor& expected = stored ? *stored : own[i];
        accept(name, stored ? "the stored result" : "tosaref's result",
               options_.bit_exact ? compare_bits(outputs[i], expected)
                                  : judge(outputs[i], expected, {}, {}));
      }
    }
  }

  /// The float input of a test's one operator, if that has a table for zeros and infinities.
  [[nodiscard]] std::optional<Tensor> input_with_table(const Model& model,
                                                       const Value& output) const {
    const Op op = only_operator_;
    if (op == Op::UNKNOWN || !find_operator(op)->has_special_value_table ||
        !is_floating_point(output.type.dtype))
      return std::nullopt;
    const Region& main = model.graph().regions.front();
    const Node& node = *std::ranges::find(main.nodes, op, &Node::op);
    const Value& input = main.values[node.inputs.front()];
    if (&main.values[node.outputs.front()] != &output || input.is_variable) return std::nullopt;
    const Index listed = test_.position_of(input.name);
    return listed >= 0 ? inputs_[listed] : Tensor{input.type, input.data};
  }

  bool accept(const std::string& name, std::string_view against, const Judgement& judgement) {
    if (judgement.passes()) return true;
    end(TestResult::failed,
        fmt::format("{} against {}: {}", quote(name), against, to_string(judgement)));
    if (!result_.plot.empty()) return false;
    for (const Judgement::Element& each : judgement.profile)
      result_.plot.push_back({each.offset, each.error, each.bound, each.passes});
    return false;
  }

  StoredTest test_;
  const RunOptions& options_;
  Path work_dir_;
  const std::atomic<bool>& stop_;
  TestResult& result_;
  Graph graph_;
  Op only_operator_ = Op::UNKNOWN;
  std::vector<Tensor> inputs_;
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

std::optional<TestResult> run_test(const FoundTest& test, const RunOptions& options,
                                   const Path& work_dir, const std::atomic<bool>& stop) {
  const Stopwatch watch;
  TestResult result{.name = test.name};
  const Path folder =
      options.keep_dir.empty() ? work_dir : options.keep_dir / folder_name(test.name);
  bool is_selected = true;
  const std::vector<Diagnostic> faults = outcome_of(
      [&] { is_selected = TestRun(test.descriptor, options, folder, stop, result).run(); });
  // A fault of ours is neither the test's nor the device's, so it ends the run.
  if (verdict_of(faults) == Verdict::internal_error)
    concerning_file(test.descriptor, [&] { throw InternalError(faults.front()); });
  if (!is_selected || stop) return std::nullopt;

  if (!faults.empty()) {
    result.status = TestResult::invalid;
    result.message = "the test itself cannot be run\n" + to_string(faults);
  }
  if (result.is_bad())
    result.command = options.repeat_command + " " +
                     shell_word(fs::absolute(test.descriptor).lexically_normal().string());
  result.seconds = watch.seconds();
  return result;
}

}  // namespace tosaref
