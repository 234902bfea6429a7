#include "analysis/prove/trial_runs.h"

namespace tosaref {
namespace {

Options watching(Options options) {
  // An input that keeps a loop going must not take all the time.
  constexpr Index most_iterations = 1'000'000;
  if (options.limits.iterations == 0) options.limits.iterations = most_iterations;
  options.single_step = true;
  options.outputs.clear();
  return options;
}

}  // namespace

TrialRuns::TrialRuns(const CheckedGraph& checked, const Doubt& doubt,
                     const TransferOptions& options)
    : place_(doubt.place),
      condition_(doubt.condition),
      options_(options),
      model_(part_for(checked, place_), watching(checked.options)),
      session_(model_) {
  session_.set_watchdog(options.watchdog);
}

void TrialRuns::observe(const FinishedStep& step, Closeness& closeness) const {
  if (&step.region != &model_.graph().regions[place_.region] || step.nodes.front() != place_.node ||
      !condition_.has_bounds)
    return;
  const Node& node = step.region.nodes[place_.node];
  for (const Condition& each :
       conditions_in_run(step.region, node, step.tensors(node.inputs), options_)) {
    if (each.rule != condition_.rule || each.subject != condition_.subject) continue;
    if (!closeness.nearest || each.margin() < closeness.margin()) closeness.nearest = each;
    // The model itself reports all the other rules.
    closeness.breaks_rule |= each.rule == &fits_accumulator && !each.holds();
  }
}

Closeness TrialRuns::run(Attempt& attempt, RecordedRun* recording) {
  Closeness closeness;
  session_.reset_variables();
  for (Index run : range(attempt.runs)) {
    if (recording != nullptr) *recording = {};
    const Verdict verdict = verdict_of(tosaref::attempt([&] {
      session_.run(attempt.inputs, [&](const FinishedStep& step) {
        observe(step, closeness);
        if (recording != nullptr && &step.region == &main()) recording->add(step);
      });
    }));
    closeness.breaks_rule |= verdict == Verdict::unpredictable;
    closeness.is_complete = verdict == Verdict::valid;
    if (closeness.breaks_rule) attempt.runs = run + 1;
    if (closeness.breaks_rule || verdict != Verdict::valid) break;
  }
  return closeness;
}

}  // namespace tosaref
