#include "verif/estimate.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "ops/node.h"
#include "quant/flushing.h"
#include "quant/number_format.h"
#include "verif/requirement.h"

namespace tosaref {
namespace {

constexpr Index usual_ways = 8;
constexpr Index most_ways = 64;
constexpr double loud_gain = 8;
constexpr Index most_loud_pairs = 8;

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

Index count_differing(const Tensor& one, const Tensor& other) {
  Index count = 0;
  for (Index i : range(one.type.shape.count()))
    count += error_of(number_at(one, i), number_at(other, i)) > 0 ? 1 : 0;
  return count;
}

/// Stops a run in which a tipped condition keeps a loop going.
void require_end(Index steps, const OwnRun& own) {
  constexpr Rule ends_soon{Verdict::unpredictable, "judge.endless", "a loop that ends"};
  if (steps > 4 * own.steps + 1000) fail(ends_soon, "{} steps", steps);
}

}  // namespace

// In the precise run and the noisy ones, each step that can tip is forced to tosaref's own result.
// So they take the same branches as our run, and differ from it only by rounding.
Estimate::Estimate(const Trial& trial, const Model& model, const OwnRun& own)
    : trial_(trial), model_(model), own_(own), reach_(own.results.size()) {
  run_precisely();
  // Few elements are a poor sample of the noise.
  const auto is_small = [](const Tensor& result) { return result.type.shape.count() < 256; };
  for (Index seed : range(std::ranges::any_of(own.results, is_small) ? 4 : 1)) sample_noise(seed);
  if (own.tips.empty()) return;
  while (loud_pairs_ < most_loud_pairs / 2) sample_loud_noise();
  for (Index way = 0; way < std::clamp<Index>(ways_, 1, most_ways); ++way)
    ways_ = std::max(ways_, run_tipped(way));
}

void Estimate::run_precisely() {
  StepKeys keys;
  precise_ =
      run_trial(trial_, stepping_model(trial_, /*is_precise=*/true), [&](const TrialStep& step) {
        for (Index i : range(own_.flushes ? std::ssize(step.results) : 0))
          flush_subnormals_of(step.region.values[step.node.outputs[i]].declared_dtype(),
                              step.results[i]);
        const auto held = own_.tips.find(keys.next(step));
        if (held == own_.tips.end()) return;
        for (const Tensor& input : step.inputs)
          precise_inputs_[held->first].push_back(input.copy());
        const Tensor& result = step.results.front();
        const Tensor& ours = held->second.result;
        if (result.type == ours.type) return overwrite(result, ours);
        // An overflow of ours is no rounding.
        fill_with(result, [&](Index i) {
          return number_at(std::isfinite(number_at(ours, i)) ? ours : result, i);
        });
      });
}

Estimate::Results Estimate::run_with_noise(Index seed, double gain, const AtTip& at_tip) {
  StepKeys keys;
  Index steps = 0;
  Random random(seed);
  return run_trial(trial_, model_, [&](const TrialStep& step) {
    require_end(++steps, own_);
    const StepKey key = keys.next(step);
    if (const auto held = own_.tips.find(key); held != own_.tips.end())
      return at_tip(step, key, held->second);
    const Operator& definition = *find_operator(step.node.op);
    if (step.failure == nullptr && definition.accuracy != nullptr &&
        !definition.is(Operation::round_to_integer))
      noises_.try_emplace(key, step.alone(), step.results)
          .first->second.add_to(step.results, random, gain);
    if (own_.flushes) std::ranges::for_each(step.results, flush_subnormals);
  });
}

void Estimate::sample_noise(Index seed) {
  noisy_.push_back(run_with_noise(
      seed, 1, [&](const TrialStep& step, const StepKey& key, const OwnRun::Tip& ours) {
        const auto precise = precise_inputs_.extract(key);
        const bool is_new = precise && is_floating_point(step.inputs.front().type.dtype);
        for (Index i : range(is_new ? std::ssize(step.inputs) : 0))
          leeways_[key].allowances.emplace_back(precise.mapped()[i],
                                                std::vector{ours.inputs[i], step.inputs[i]});
        overwrite(step.results.front(), ours.result);
      }));
}

void Estimate::sample_loud_noise() {
  const Index seed = ++loud_pairs_;
  for (const double gain : {loud_gain, -loud_gain}) {
    const Results results = run_with_noise(
        seed, gain, [&](const TrialStep& step, const StepKey& key, const OwnRun::Tip& ours) {
          std::vector<bool>& can_move = leeways_[key].can_move;
          can_move.resize(ours.result.type.shape.count());
          for (Index i : range(std::ssize(can_move))) {
            if (error_of(number_at(step.results.front(), i), number_at(ours.result, i)) > 0)
              can_move[i] = true;
          }
          overwrite(step.results.front(), ours.result);
        });
    for (Index result : range(std::ssize(results))) {
      std::vector<double>& reach = reach_[result];
      reach.resize(results[result].type.shape.count());
      for (Index i : range(std::ssize(reach)))
        reach[i] = std::max(
            reach[i], error_of(number_at(results[result], i), number_at(own_.results[result], i)));
    }
  }
}

Index Estimate::run_tipped(Index way) {
  Index ways = 1;
  Index steps = 0;
  StepKeys keys;
  Random random(way);
  // A way that breaks a rule shows nothing.
  runs_validly([&] {
    tipped_.push_back(run_trial(trial_, model_, [&](const TrialStep& step) {
      if (step.failure != nullptr) throw Failure(*step.failure);
      require_end(++steps, own_);
      if (const auto leeway = leeways_.find(keys.next(step)); leeway != leeways_.end()) {
        const Tipped tipped = tip(step.alone(), leeway->second, way, random);
        overwrite(step.results.front(), tipped.result);
        ways = std::max(ways, tipped.ways);
      }
      if (own_.flushes) std::ranges::for_each(step.results, flush_subnormals);
    }));
  });
  return ways == 1 ? 0 : std::max(ways, usual_ways);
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

void Estimate::cap_by_reach(Allowance& allowance, const Tensor& found, const Tensor& expected,
                            Index result) {
  const NumberFormat format = format_of(found.type.dtype);
  // A tipped element has the noise of another path.
  const auto most_error = [&](Index i) -> double {
    const double precise = number_at(precise_[result], i);
    if (error_of(number_at(expected, i), precise) > 0) return INFINITY;
    return 2 * format.ulp(precise) + 4 * error_of(number_at(own_.results[result], i), precise) +
           (reach_[result].empty() ? 0 : reach_[result][i]);
  };
  for (Index i : range(found.type.shape.count())) {
    const double error = error_of(number_at(found, i), number_at(expected, i));
    while (error > most_error(i) && loud_pairs_ < most_loud_pairs) sample_loud_noise();
    if (error > most_error(i)) allowance.cap(i, most_error(i));
  }
}

void Estimate::check_rate(Judgement& judgement, const Tensor& found, Index result) {
  constexpr Index always_allowed = 16;
  const Index differing = count_differing(found, own_.results[result]);
  if (differing <= always_allowed) return;
  Random random(1);
  runs_validly([&] {
    const Results free = run_with_noise(
        1, 1, [&](const TrialStep& step, const StepKey& key, const OwnRun::Tip& /*ours*/) {
          if (is_of(step.node.op, Operation::rescale))
            overwrite(step.results.front(), tip(step.alone(), leeways_[key], 2, random).result);
        });
    const Index most = always_allowed + 3 * count_differing(free[result], own_.results[result]);
    if (differing > most)
      judgement.statistics.push_back(fmt::format(
          "{} elements have tipped, and rounding explains at most {}", differing, most));
  });
}

Judgement Estimate::judge(const Tensor& found, Index result, const Lineage& lineage) {
  // Where tipped elements meet in a sum, a few runs cannot show every combination of them. So the
  // tipped runs serve as the samples of noise.
  std::vector<Tensor> samples;
  for (const Results& results : lineage.is_mixed&& tipped_.size() > 1 ? tipped_ : noisy_)
    samples.push_back(results[result]);
  const Tensor& precise = precise_[result];
  const bool is_float = is_floating_point(found.type.dtype);
  const Tensor expected =
      lineage.is_mixed ? precise : nearest(found, result, lineage.is_chosen && ways_ <= most_ways);

  double most = most_error_in_all(precise, samples);
  // After a cast to a narrow type, the noise could excuse a result of all zeros. So the limit is
  // capped, unless the result is itself far below the noise.
  const double size = error_in_all(precise, tensor_of(precise.type, {0}));
  if (is_float && most < 8 * size) most = std::min(most, size / 4);
  most = std::max(most, most_error_in_all(precise, {own_.results[result]}));

  samples.insert(samples.end(), {own_.results[result], noisy_.front()[result]});
  Allowance allowance(precise, samples);
  Judgement judgement = allowance.judge(found, expected);
  if (const double error = error_in_all(found, expected); judgement.passes() && error > most)
    judgement.statistics.push_back(
        fmt::format("The RMS error is {:.3g} times its estimated limit", error / most));
  if (!judgement.passes() || lineage.is_mixed) return judgement;

  if (!is_float) {
    check_rate(judgement, found, result);
    return judgement;
  }
  cap_by_reach(allowance, found, expected, result);
  return allowance.judge(found, expected);
}

}  // namespace tosaref
