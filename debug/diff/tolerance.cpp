#include "debug/diff/tolerance.h"

#include <cmath>
#include <map>

#include "debug/diff/difference.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

Assessment assessment_of(const Judgement& judgement, std::vector<bool> fails) {
  return {judgement.passes(), std::move(fails), judgement.passes() ? "" : to_string(judgement)};
}

Assessment assess_by(const Accuracy& accuracy, const Tensor& found, const Tensor& reference,
                     const Tensor& bounds, bool has_statistics) {
  std::vector<bool> fails(found.type.shape.count());
  Judgement judgement = judge(found, reference, bounds, accuracy, [&](const auto& element) {
    fails[element.offset] = !element.passes;
  });
  if (!has_statistics) judgement.statistics.clear();
  return assessment_of(judgement, std::move(fails));
}

Assessment assess_as_given(const LoneOperator& lone, Index output, const Tensor& found,
                           const Tensor& ours) {
  const Accuracy accuracy = lone.accuracy();
  Assessment assessment;
  if (accuracy.mode == Accuracy::exact) {
    assessment = assess_exactly(found, ours);
  } else {
    const auto [references, bounds] = lone.run_precisely();
    // The limit on a dot product's variance is meant for many random sums. Real data can break it
    // in any order of summation, and then does so in ours.
    constexpr Index least_sums = 1000;
    const bool has_statistics = accuracy.mode == Accuracy::dot_product &&
                                found.type.shape.count() >= least_sums &&
                                judge(ours, references[output], bounds[output], accuracy).passes();
    assessment = assess_by(accuracy, found, references[output], bounds[output], has_statistics);
  }
  if (!assessment.passes || !lone.definition().has_special_value_table) return assessment;

  const Judgement table = judge_special_values(lone.inputs.front(), found, ours);
  for (const Judgement::Element& each : table.worst) assessment.fails[each.offset] = true;
  return assessment_of(table, std::move(assessment.fails));
}

/// Returns whether any input had a subnormal that a device may take for zero.
bool flush_inputs(LoneOperator& lone) {
  bool has_changed = false;
  for (Tensor& input : lone.inputs) {
    if (!is_floating_point(input.type.dtype)) continue;
    const NumberFormat format = format_of(input.type.dtype);
    if (!format.may_flush) continue;
    input = input.copy();
    for (Index i : range(input.type.shape.count())) {
      const double value = number_at(input, i);
      if (value == 0 || !(std::fabs(value) < format.normal_min)) continue;
      store_number(input, i, std::copysign(0, value));
      has_changed = true;
    }
  }
  return has_changed;
}

double largest_finite_error(const Tensor& found, const Tensor& expected) {
  double largest = 0;
  for (Index i : range(found.type.shape.count())) {
    const double error = error_of(number_at(found, i), number_at(expected, i));
    if (std::isfinite(error)) largest = std::max(largest, error);
  }
  return largest;
}

/// The median of the magnitudes that are neither zero nor infinite.
double usual_magnitude(const Tensor& tensor) {
  std::vector<double> magnitudes = numbers_of(tensor);
  std::erase_if(magnitudes, [](double each) { return each == 0 || !std::isfinite(each); });
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle, {}, [](double each) { return std::fabs(each); });
  return std::fabs(*middle);
}

}  // namespace

Assessment assess_exactly(const Tensor& found, const Tensor& ours) {
  return assess_by({}, found, ours, {}, false);
}

Assessment assess(const LoneOperator& lone, Index output, const Tensor& found, const Tensor& ours) {
  Assessment assessment = assess_as_given(lone, output, found, ours);
  LoneOperator flushed = lone;
  if (assessment.passes || !flush_inputs(flushed)) return assessment;
  attempt([&] {
    Assessment other = assess_as_given(flushed, output, found, flushed.run()[output]);
    if (other.passes) assessment = std::move(other);
  });
  return assessment;
}

bool is_correctly_rounded(const LoneOperator& lone) {
  const Accuracy accuracy = lone.accuracy();
  return accuracy.mode == Accuracy::ulps && accuracy.ulp <= 0.5 && !accuracy.ulp_lower;
}

void disturb(const LoneOperator& lone, const std::vector<Tensor>& results, Random& random) {
  const Accuracy accuracy = lone.accuracy();
  const auto [references, bounds] = lone.run_precisely();
  for (Index output : range(std::ssize(results))) {
    const Tensor& result = results[output];
    const NumberFormat format = format_of(result.type.dtype);
    const bool is_float = is_floating_point(result.type.dtype);
    // A sum's bound is its worst case, far above what any order of summation gives. Our own error
    // is a fair sample of that.
    const bool is_sum =
        accuracy.mode == Accuracy::dot_product || accuracy.mode == Accuracy::max_relative;
    const double own_error = is_sum ? largest_finite_error(result, references[output]) : 0;

    std::vector<double> changed = numbers_of(result);
    judge(result, references[output], bounds[output], accuracy, [&](const auto& element) {
      const double size =
          is_float ? std::max(is_sum ? own_error : element.bound, format.ulp(element.reference))
                   : 1;
      double& value = changed[element.offset];
      if (!std::isfinite(value + size)) return;
      value = std::clamp(value + (random.one_in(2) ? size : -size), format.lowest, format.highest);
    });
    fill_with(result, [&](Index i) { return changed[i]; });
  }
}

Allowance::Allowance(const Tensor& ours, const Tensor& disturbed) {
  const Index count = ours.type.shape.count();
  // The largest of few errors is a poor sample, so a small tensor gets a wider margin.
  const double margin = 4 + 32 / static_cast<double>(count);
  const double usual = usual_magnitude(ours);
  const auto exponent_of = [&](double value) {
    return std::ilogb(
        std::clamp(std::isnan(value) ? 0 : std::fabs(value), std::max(usual, 0x1p-200), 0x1p200));
  };
  const auto spread_at = [&](Index i) {
    return error_of(number_at(disturbed, i), number_at(ours, i));
  };

  // One element's change under noise is a poor estimate. So its limit comes from the largest change
  // among all elements of about its magnitude or less.
  std::map<int, double> largest{{exponent_of(0), 0}};
  for (Index i : range(count)) {
    double& known = largest[exponent_of(number_at(ours, i))];
    if (std::isfinite(spread_at(i))) known = std::max(known, spread_at(i));
  }
  double so_far = 0;
  for (auto& [exponent, spread] : largest) spread = so_far = std::max(so_far, spread);
  const auto limit_for = [&](double value) {
    return margin * std::prev(largest.upper_bound(exponent_of(value) + 2))->second;
  };

  typical_ = limit_for(0);
  total_limit_ = 2;
  for (Index i : range(count)) {
    const double spread = spread_at(i);
    const double limit =
        limits_.emplace_back(std::isinf(spread) ? spread : limit_for(number_at(ours, i)));
    if (spread > 0 && std::isfinite(spread)) total_limit_ += margin * spread / limit;
  }
}

Assessment Allowance::assess(const Tensor& found, const Tensor& expected) const {
  Judgement judgement{.mode = "estimated", .type = found.type};
  std::vector<bool> fails(limits_.size());
  std::vector<bool> differs(limits_.size());
  double total = 0;
  for (Index i : range(std::ssize(limits_))) {
    Judgement::Element element{i, number_at(found, i), number_at(expected, i),
                               0, limits_[i],          false};
    element.error = error_of(element.result, element.reference);
    differs[i] = element.error > 0;
    fails[i] = element.error > element.bound;
    if (fails[i]) judgement.add_failure(element);
    if (differs[i] && !fails[i] && std::isfinite(element.bound))
      total += element.error / element.bound;
  }
  if (judgement.passes() && total > total_limit_) {
    judgement.statistics.push_back(
        fmt::format("The mean error is {:.3g} times its estimated limit", total / total_limit_));
    fails = std::move(differs);
  }
  return assessment_of(judgement, std::move(fails));
}

}  // namespace tosaref
