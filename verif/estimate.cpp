#include "verif/estimate.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "ops/node.h"
#include "verif/flushing.h"
#include "verif/requirement.h"
#include "verif/tipping.h"

namespace tosaref {
namespace {

constexpr Index usual_ways = 8;
constexpr Index most_ways = 64;

void overwrite(const Tensor& target, const Tensor& source) {
  if (target.type == source.type) {
    std::copy_n(source.data.data(), source.type.size_in_bytes(), target.data.data());
  } else {
    fill_with(target, [&](Index i) { return number_at(source, i); });
  }
}

double squared_error(const Tensor& found, const Tensor& expected, Index offset) {
  const double error = error_of(number_at(found, offset), number_at(expected, offset));
  return std::isfinite(error * error) ? error * error : 0;
}

/// The root of the sum of the squares.
double error_in_all(const Tensor& found, const Tensor& expected) {
  double sum = 0;
  for (Index i : range(found.type.shape.count())) sum += squared_error(found, expected, i);
  return std::sqrt(sum);
}

/// Twice what the samples have on average, and more if a few elements have most of it.
double most_error_in_all(const Tensor& centre, const std::vector<Tensor>& samples) {
  double sum = 0;
  double largest = 0;
  for (Index i : range(centre.type.shape.count())) {
    double own = 0;
    for (const Tensor& sample : samples)
      own += squared_error(sample, centre, i) / static_cast<double>(samples.size());
    sum += own;
    largest = std::max(largest, own);
  }
  if (sum == 0) return 0;
  return (2 + 4 * largest / sum) *
         std::sqrt(is_floating_point(centre.type.dtype) ? sum : std::max(sum, 1.0));
}

}  // namespace

Estimate::Estimate(const Trial& trial, const Model& model, const OwnRun& own)
    : trial_(trial), model_(model), own_(own) {
  run_precisely();
  // Few elements are a poor sample of the noise.
  const auto is_small = [](const Tensor& result) { return result.type.shape.count() < 256; };
  for (Index seed : range(std::ranges::any_of(own.results, is_small) ? 4 : 1)) run_with_noise(seed);
  for (Index way = 0, ways = own.tips.empty() ? 0 : 1; way < ways; ++way)
    ways = std::max(ways, run_tipped(way));
}

// In this run and the noisy ones, whatever can tip keeps our result. So they take our path, and
// show rounding alone.
void Estimate::run_precisely() {
  StepKeys keys;
  precise_ =
      run_trial(trial_, stepping_model(trial_, /*is_precise=*/true), [&](const TrialStep& step) {
        const auto held = own_.tips.find(keys.next(step));
        for (Index i : range(own_.flushes ? std::ssize(step.results) : 0))
          flush_subnormals_of(step.region.values[step.node.outputs[i]].declared_dtype(),
                              step.results[i]);
        if (held == own_.tips.end()) return;
        for (const Tensor& input : step.inputs)
          precise_inputs_[held->first].push_back(input.copy());
        overwrite(step.results.front(), held->second.result);
      });
}

void Estimate::run_with_noise(Index seed) {
  StepKeys keys;
  Random random(seed);
  noisy_.push_back(run_trial(trial_, model_, [&](const TrialStep& step) {
    if (const auto held = own_.tips.find(keys.next(step)); held != own_.tips.end()) {
      const auto& [key, ours] = *held;
      const auto precise = precise_inputs_.extract(key);
      for (Index i : range(precise && is_floating_point(step.inputs.front().type.dtype)
                               ? std::ssize(step.inputs)
                               : 0))
        tip_allowances_[key].emplace_back(precise.mapped()[i],
                                          std::vector{ours.inputs[i], step.inputs[i]});
      return overwrite(step.results.front(), ours.result);
    }
    const Operator& definition = *find_operator(step.node.op);
    if (step.failure == nullptr && definition.accuracy != nullptr &&
        !definition.is(Operation::round_to_integer))
      disturb(step.alone(), step.results, random);
    if (own_.flushes) std::ranges::for_each(step.results, flush_subnormals);
  }));
}

Index Estimate::run_tipped(Index way) {
  constexpr Rule ends_soon{Verdict::unpredictable, "judge.endless", "a loop that ends"};
  Index ways = 1;
  Index steps = 0;
  StepKeys keys;
  Random random(way);
  // A way that breaks a rule, or keeps a loop going, shows nothing.
  runs_validly([&] {
    tipped_.push_back(run_trial(trial_, model_, [&](const TrialStep& step) {
      if (step.failure != nullptr) throw Failure(*step.failure);
      if (++steps > 4 * own_.steps + 1000) fail(ends_soon, "{} steps", steps);
      if (const StepKey key = keys.next(step); own_.tips.contains(key)) {
        const Tipped tipped = tip(step.alone(), tip_allowances_[key], way, random);
        overwrite(step.results.front(), tipped.result);
        ways = std::max(ways, tipped.ways);
      }
      if (own_.flushes) std::ranges::for_each(step.results, flush_subnormals);
    }));
  });
  return ways == 1 ? 0 : std::clamp(ways, usual_ways, most_ways);
}

Tensor Estimate::nearest(const Tensor& found, Index result, bool is_chosen) const {
  const Tensor nearest = Tensor::allocate({DType::Fp64, found.type.shape});
  fill_with(nearest, [&](Index i) {
    const double value = number_at(found, i);
    double best = number_at(precise_[result], i);
    for (const std::vector<Tensor>& results : tipped_) {
      const double other = number_at(results[result], i);
      if (!is_chosen && (best - value) * (other - value) < 0) return value;
      if (error_of(value, other) < error_of(value, best)) best = other;
    }
    return best;
  });
  return nearest;
}

Judgement Estimate::judge(const Tensor& found, Index result, const Lineage& lineage) const {
  // The ways cannot show every sum of tipped elements, so there they count as noise.
  std::vector<Tensor> samples;
  for (const std::vector<Tensor>& results :
       lineage.is_mixed&& tipped_.size() > 1 ? tipped_ : noisy_)
    samples.push_back(results[result]);
  const Tensor& precise = precise_[result];
  const Tensor expected = lineage.is_mixed ? precise : nearest(found, result, lineage.is_chosen);
  double most = most_error_in_all(precise, samples);
  // Behind a cast to a few bits, the noise can excuse a result of zeros. One that is itself mere
  // noise has no such cap.
  const double size = error_in_all(precise, tensor_of(precise.type, {0}));
  if (is_floating_point(found.type.dtype) && most < 8 * size) most = std::min(most, size / 4);
  most = std::max(most, most_error_in_all(precise, {own_.results[result]}));

  samples.insert(samples.end(), {own_.results[result], noisy_.front()[result]});
  Judgement judgement = Allowance(precise, samples).judge(found, expected);
  if (const double error = error_in_all(found, expected); judgement.passes() && error > most)
    judgement.statistics.push_back(
        fmt::format("The RMS error is {:.3g} times its estimated limit", error / most));
  return judgement;
}

}  // namespace tosaref
