#include "debug/diff/causes.h"

#include <map>

#include "debug/diff/difference.h"
#include "debug/diff/mistakes/mistakes.h"

namespace tosaref {
namespace {

/// Each trial may run all of them again.
constexpr std::size_t most_tried_alone = 48;
constexpr std::size_t most_causes = 3;

struct Trial {
  bool matches = false;
  std::vector<Index> mistaken;  ///< the events whose results the mistake has changed
};

/// Runs the suspects again, with the mistake in all of them or only in one.
Trial try_mistake(const Suspects& suspects, const Mistake& mistake, std::optional<Index> only) {
  Trial trial;
  std::map<Link, Tensor> changed;
  for (const Recorded* event : suspects.events) {
    std::vector<Tensor> inputs = event->inputs;
    bool has_new_input = false;
    for (Index i : range(std::ssize(inputs))) {
      const auto found = event->sources[i] ? changed.find(*event->sources[i]) : changed.end();
      if (found == changed.end()) continue;
      inputs[i] = found->second;
      has_new_input = true;
    }
    LoneOperator lone = alone(suspects.subject, *event, inputs);
    std::vector<Tensor> results = event->results;
    if (has_new_input && !attempt([&] { results = lone.run(); }).empty()) return trial;

    std::optional<Tensor> wrong;
    // A mistake that makes the operator invalid is not the device's.
    if (only.value_or(event->number) == event->number) attempt([&] { wrong = mistake.make(lone); });
    if (wrong && difference_of(*wrong, results.front()).count > 0) {
      results.front() = *wrong;
      trial.mistaken.push_back(event->number);
    } else if (!has_new_input) {
      continue;
    }
    for (Index i : range(std::ssize(results))) changed[{event->number, i}] = results[i];
  }
  const auto last = changed.find({suspects.events.back()->number, 0});
  trial.matches = last != changed.end() && suspects.matches(last->second);
  return trial;
}

}  // namespace

std::vector<Cause> prove_causes(const Suspects& suspects) {
  const bool is_long = suspects.events.size() > most_tried_alone;
  const bool tries_each_alone = !is_long && suspects.events.size() > 1;
  std::vector<Cause> causes;
  for (const Mistake& mistake : usual_mistakes()) {
    if (causes.size() >= most_causes) break;
    if (is_long && !mistake.is_often_everywhere) continue;
    const std::string text(mistake.cause);
    const Trial everywhere = try_mistake(suspects, mistake, std::nullopt);
    if (everywhere.mistaken.size() == 1 && everywhere.matches) {
      causes.push_back({text, everywhere.mistaken.front()});
      continue;
    }
    if (everywhere.mistaken.empty()) continue;

    const std::size_t before = causes.size();
    for (const Recorded* event : suspects.events) {
      if (tries_each_alone && try_mistake(suspects, mistake, event->number).matches)
        causes.push_back({text, event->number});
    }
    if (causes.size() == before && everywhere.matches)
      causes.push_back({text + " in each operator"});
  }
  return causes;
}

}  // namespace tosaref
