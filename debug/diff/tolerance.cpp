#include "debug/diff/tolerance.h"

#include <cmath>

#include "debug/diff/difference.h"
#include "quant/number_format.h"
#include "reference_model/precise.h"

namespace tosaref {
namespace {

Assessment assess(const Tensor& found, const Tensor& reference, const Tensor& bounds,
                  const Accuracy& accuracy, bool has_statistics) {
  Assessment assessment{.fails = std::vector<bool>(found.type.shape.count())};
  Judgement judgement = judge(found, reference, bounds, accuracy, [&](const auto& element) {
    assessment.fails[element.offset] = !element.passes;
  });
  if (!has_statistics) judgement.statistics.clear();
  assessment.passes = judgement.passes();
  if (!assessment.passes) assessment.text = to_string(judgement);
  return assessment;
}

double largest_finite_error(const Tensor& found, const Tensor& expected) {
  double largest = 0;
  for (Index i : range(found.type.shape.count())) {
    const double error = error_of(number_at(found, i), number_at(expected, i));
    if (std::isfinite(error)) largest = std::max(largest, error);
  }
  return largest;
}

}  // namespace

Assessment assess(const Sketch& sketch, Index output, const Tensor& found, const Tensor& ours) {
  const Accuracy accuracy = sketch.accuracy();
  const auto [references, bounds] = sketch.run_precisely();
  // The limit on a dot product's variance is meant for many random sums. Real data can break it in
  // any order of summation, and then does so in ours.
  constexpr Index least_sums = 1000;
  const bool has_statistics = accuracy.mode == Accuracy::dot_product &&
                              found.type.shape.count() >= least_sums &&
                              judge(ours, references[output], bounds[output], accuracy).passes();
  return assess(found, references[output], bounds[output], accuracy, has_statistics);
}

Assessment assess(const Tensor& found, const Tensor& ours, double allowance) {
  if (allowance == 0) return assess(found, ours, {}, {}, false);

  Assessment assessment{.fails = std::vector<bool>(found.type.shape.count())};
  Judgement judgement{.mode = "estimated", .type = found.type};
  for (Index i : range(found.type.shape.count())) {
    Judgement::Element element{i, number_at(found, i), number_at(ours, i), 0, allowance, false};
    element.error = error_of(element.result, element.reference);
    if (element.error <= allowance) continue;
    assessment.fails[i] = true;
    judgement.add_failure(element);
  }
  assessment.passes = judgement.passes();
  if (!assessment.passes) assessment.text = to_string(judgement);
  return assessment;
}

void disturb(const Sketch& sketch, const std::vector<Tensor>& results, Random& random) {
  const Accuracy accuracy = sketch.accuracy();
  const auto [references, bounds] = sketch.run_precisely();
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

double allowance_for(const Tensor& disturbed, const Tensor& ours) {
  // The largest of few errors is a poor sample, so a small tensor gets a wider margin.
  const double margin = 4 + 32 / static_cast<double>(ours.type.shape.count());
  return margin * largest_finite_error(disturbed, ours);
}

}  // namespace tosaref
