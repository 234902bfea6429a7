#include "debug/reduce/examiner.h"

#include <algorithm>
#include <cmath>

#include "core/stopwatch.h"
#include "verif/graph_judge.h"

namespace tosaref {
namespace {

constexpr Rule device_starts{Verdict::not_run, "reduce.device", "a --sut command that can be run"};

/// An estimated tolerance is certain to be broken by an error that is so many times as large.
constexpr double certainty_factor = 8;

std::string_view class_of(double value) {
  return std::isnan(value) ? "NaN" : std::isinf(value) ? "an infinity" : "a finite value";
}

std::string kind_of_error(const Judgement& judgement) {
  if (judgement.worst.empty()) return "too large an error overall";
  const auto& [offset, result, reference, error, bound, passes, integers] = judgement.worst.front();
  if (!is_floating_point(judgement.type.dtype)) return "";
  if (class_of(result) != class_of(reference))
    return fmt::format("{} for {}", class_of(result), class_of(reference));
  return result == reference ? "the other zero" : "";
}

bool is_certain(const Judgement& estimated) {
  return std::ranges::any_of(estimated.worst, [](const Judgement::Element& each) {
    return each.error > certainty_factor * each.bound;
  });
}

}  // namespace

std::string Examination::description() const {
  return detail.empty() ? symptom : fmt::format("{}: {}", symptom, printable(detail));
}

DeviceAnswer Examiner::answer_to(const TestCase& test) {
  if (settings.device.is_none())
    return {.results = Session(Model(test.graph, test.options)).run(test.inputs)};
  return run_on(settings.device, test, work_.path / "job", settings.patience, settings.form);
}

Examination Examiner::examine(const TestCase& test) {
  Trial trial{test.graph, test.options, test.inputs};
  if (settings.device.is_none()) trial.options.engine = Engine::reference;
  GraphJudge judge(std::move(trial));
  const Stopwatch watch;
  Examination found{answer_to(test)};
  device_seconds += watch.seconds();
  ++runs;
  found.ours = judge.ours();

  const DeviceOutcome& outcome = found.outcome;
  if (outcome.kind == DeviceOutcome::not_started)
    fail(device_starts, "it {}: {}", outcome.ending, printable(outcome.output));
  if (found.results.empty()) {
    found.symptom = outcome.kind == DeviceOutcome::ran ? "leaves no usable output" : outcome.ending;
    found.detail = outcome.gist;
    return found;
  }
  for (Index i : range(std::ssize(found.results))) {
    found.judgement = settings.is_bit_exact ? compare_bits(found.results[i], found.ours[i])
                                            : judge.judge(found.results, i);
    const bool is_doubtful = settings.wants_certainty && !settings.is_bit_exact &&
                             judge.is_estimated(i) && !is_certain(found.judgement);
    if (found.judgement.passes() || is_doubtful) continue;
    found.symptom = "gives wrong results";
    found.detail = kind_of_error(found.judgement);
    found.wrong_output = i;
    return found;
  }
  has_ever_passed = true;
  return found;
}

}  // namespace tosaref
