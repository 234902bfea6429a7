#include "verif/allowance.h"

#include <cmath>
#include <map>

#include "core/text.h"
#include "quant/number_format.h"
#include "reference_model/channel_slice.h"

namespace tosaref {
namespace {

/// A sum's bound is its worst case, far above what any order of summation gives. Our own largest
/// error is a fair sample of that. The last rounding is left out, since it goes with each element's
/// size.
double error_of_summation(const LoneOperator& lone, const std::vector<Tensor>& results) {
  if (const std::optional<ChannelSlice> slice = slice_around(lone, 0))
    return error_of_summation(slice->lone, {slice->of(results.front())});
  const std::vector<Tensor> references = lone.run_precisely(/*with_bounds=*/false).outputs;
  const NumberFormat format = format_of(results.front().type.dtype);
  double largest = 0;
  for (Index output : range(std::ssize(results))) {
    for (Index i : range(results[output].type.shape.count())) {
      const double reference = number_at(references[output], i);
      const double error = error_of(number_at(results[output], i), reference);
      if (std::isfinite(error)) largest = std::max(largest, error - format.ulp(reference) / 2);
    }
  }
  // fp32 is also computed by Winograd's method, or from bf16 parts.
  return lone.dtype() == DType::Fp32 ? 8 * largest : largest;
}

/// The error that the specification allows each element of a result.
std::vector<double> bounds_of(const LoneOperator& lone, const Accuracy& accuracy,
                              const Tensor& result, Index output) {
  std::vector<double> bounds;
  const auto [references, precise_bounds] = lone.run_precisely();
  judge(result, references[output], precise_bounds[output], accuracy,
        [&](const auto& element) { bounds.push_back(element.bound); });
  return bounds;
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

bool is_correctly_rounded(const LoneOperator& lone) {
  const Accuracy accuracy = lone.accuracy();
  return accuracy.mode == Accuracy::ulps && accuracy.ulp <= 0.5 && !accuracy.ulp_lower;
}

void disturb(const LoneOperator& lone, const std::vector<Tensor>& results, Random& random) {
  const Accuracy accuracy = lone.accuracy();
  if (accuracy.mode == Accuracy::exact) return;
  const bool is_sum =
      accuracy.mode == Accuracy::dot_product || accuracy.mode == Accuracy::max_relative;
  const double sum_error = is_sum ? error_of_summation(lone, results) : 0;
  for (Index output : range(std::ssize(results))) {
    const Tensor& result = results[output];
    const NumberFormat format = format_of(result.type.dtype);
    const bool is_float = is_floating_point(result.type.dtype);
    const bool has_bounds = is_float && !is_sum && !is_correctly_rounded(lone);
    const std::vector<double> bounds =
        has_bounds ? bounds_of(lone, accuracy, result, output) : std::vector<double>{};
    const std::vector<double> values = numbers_of(result);
    const bool is_sparse = values.size() >= 64;
    fill_with(result, [&](Index i) {
      const double ulp = is_float ? format.ulp(values[i]) : 1;
      // Half an ULP cannot be stored. A whole one in every fourth element has the same mean square.
      const bool skips_ulp = is_float && is_sparse && !random.one_in(4);
      const double size =
          has_bounds ? std::max(bounds[i] / 2, ulp) : sum_error + (skips_ulp ? 0 : ulp);
      const double changed = values[i] + (random.one_in(2) ? size : -size);
      if (!std::isfinite(changed)) return values[i];
      return is_block_scaled(result.type.dtype)
                 ? changed
                 : std::clamp(changed, format.lowest, format.highest);
    });
  }
}

Allowance::Allowance(const Tensor& centre, const std::vector<Tensor>& samples) {
  const Index count = centre.type.shape.count();
  // The largest of few errors is a poor sample, so a small tensor gets a wider margin.
  const double margin = 4 + 32 / static_cast<double>(count);
  const double usual = usual_magnitude(centre);
  const auto exponent_of = [&](double value) {
    return std::ilogb(
        std::clamp(std::isnan(value) ? 0 : std::fabs(value), std::max(usual, 0x1p-200), 0x1p200));
  };
  std::vector<double> spreads(count);
  for (const Tensor& sample : samples) {
    for (Index i : range(count))
      spreads[i] = std::max(spreads[i], error_of(number_at(sample, i), number_at(centre, i)));
  }

  // One element's change under noise is a poor estimate. So its limit comes from the largest change
  // among all elements of about its magnitude or less.
  std::map<int, double> largest{{exponent_of(0), 0}};
  for (Index i : range(count)) {
    double& known = largest[exponent_of(number_at(centre, i))];
    if (std::isfinite(spreads[i])) known = std::max(known, spreads[i]);
  }
  double so_far = 0;
  for (auto& [exponent, spread] : largest) spread = so_far = std::max(so_far, spread);
  const auto limit_for = [&](double value) {
    return margin * std::prev(largest.upper_bound(exponent_of(value) + 2))->second;
  };

  typical_ = limit_for(0);
  total_limit_ = 2;
  for (Index i : range(count)) {
    const double spread = spreads[i];
    const double limit =
        limits_.emplace_back(std::isinf(spread) ? spread : limit_for(number_at(centre, i)));
    if (spread > 0 && std::isfinite(spread)) total_limit_ += margin * spread / limit;
  }
}

Judgement Allowance::judge(const Tensor& found, const Tensor& expected) const {
  Judgement judgement{.mode = "estimated", .type = found.type};
  std::vector<bool> differs(limits_.size());
  double total = 0;
  for (Index i : range(std::ssize(limits_))) {
    Judgement::Element element{i, number_at(found, i), number_at(expected, i),
                               0, limits_[i],          false};
    element.error = error_of(element.result, element.reference);
    differs[i] = element.error > 0;
    element.passes = element.error <= element.bound;
    if (!is_floating_point(found.type.dtype))
      element.integers = {std::llround(element.result), std::llround(element.reference)};
    judgement.add(element);
    if (differs[i] && element.passes && std::isfinite(element.bound))
      total += element.error / element.bound;
  }
  if (judgement.passes() && total > total_limit_) {
    judgement.statistics.push_back(
        fmt::format("The mean error is {:.3g} times its estimated limit", total / total_limit_));
    judgement.fails = std::move(differs);
  }
  return judgement;
}

}  // namespace tosaref
