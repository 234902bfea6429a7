#include "debug/diff/causes.h"

#include <map>

#include "debug/diff/assessment.h"
#include "debug/diff/difference.h"
#include "debug/diff/mistakes/mistakes.h"
#include "reference_model/channel_slice.h"

namespace tosaref {
namespace {

/// The most suspects in which a mistake is tried one at a time. Each trial may run them all again,
/// so the cost is quadratic.
constexpr std::size_t most_tried_alone = 48;
constexpr std::size_t most_causes = 3;

struct Attempt {
  bool matches = false;
  std::vector<Index> mistaken;  ///< the events whose results the mistake has changed
};

/// Runs the suspects again, with the mistake in all of them or only in one.
Attempt try_mistake(const Suspects& suspects, const Mistake& mistake, std::optional<Index> only) {
  Attempt trial;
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

/// Rules most mistakes out on a few channels, where the one suspect is a large product.
class Screen {
 public:
  explicit Screen(const Suspects& suspects) {
    if (suspects.events.size() != 1) return;
    const Recorded& event = *suspects.events.front();
    LoneOperator lone = event.alone(suspects.subject);
    if (!lone.is(Family::product)) return;
    slice_ = slice_around(lone, worst_channel(suspects.found, event.results.front()));
    if (!slice_) return;
    const Tensor& weight = lone[Role::weight];
    const Index channels = suspects.found.type.shape.back();
    channels_last_ = {{weight.type.dtype, {weight.type.shape.count() / channels, channels}},
                      weight.data};
    found_ = slice_->of(suspects.found);
    error_ = difference_of(found_, slice_->of(event.results.front())).largest;
  }

  [[nodiscard]] bool rules_out(const Mistake& mistake) const {
    if (!slice_ || mistake.reach == Mistake::any_channel) return false;
    LoneOperator lone = slice_->lone;
    if (mistake.reach == Mistake::weights_with_channels_last)
      lone[Role::weight].data = slice_->of(channels_last_).data;
    std::optional<Tensor> wrong;
    attempt([&] { wrong = mistake.make(lone); });
    return !wrong || difference_of(found_, *wrong).largest >
                         (is_floating_point(found_.type.dtype) ? error_ / 2 : 0);
  }

 private:
  std::optional<ChannelSlice> slice_;
  Tensor channels_last_;  ///< the weights' memory, as [rest, output channels]
  Tensor found_;
  double error_ = 0;
};

}  // namespace

std::vector<Cause> prove_causes(const Suspects& suspects) {
  const bool is_long = suspects.events.size() > most_tried_alone;
  const bool tries_each_alone = !is_long && suspects.events.size() > 1;
  const Screen screen(suspects);
  std::vector<Cause> causes;
  for (const Mistake& mistake : usual_mistakes()) {
    if (causes.size() >= most_causes) break;
    if ((is_long && !mistake.is_often_everywhere) || screen.rules_out(mistake)) continue;
    const std::string text(mistake.cause);
    const Attempt everywhere = try_mistake(suspects, mistake, std::nullopt);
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
