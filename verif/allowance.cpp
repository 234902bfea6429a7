#include "verif/allowance.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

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
