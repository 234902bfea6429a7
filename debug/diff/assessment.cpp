#include "debug/diff/assessment.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "debug/diff/patterns.h"
#include "quant/number_format.h"
#include "reference_model/channel_slice.h"

namespace tosaref {
namespace {

/// Rounding errs as often one way as the other.
std::optional<std::string> common_direction(const Tensor& found, const Tensor& ours) {
  Index differing = 0;
  Index higher = 0;
  Index smaller = 0;
  for (Index i : range(found.type.shape.count())) {
    const double error = number_at(found, i) - number_at(ours, i);
    if (error == 0 || !std::isfinite(error)) continue;
    ++differing;
    higher += error > 0 ? 1 : 0;
    smaller += std::fabs(number_at(found, i)) < std::fabs(number_at(ours, i)) ? 1 : 0;
  }
  const auto directions = {std::pair(smaller, "nearer to zero"),
                           {differing - smaller, "further from zero"},
                           {higher, "higher"},
                           {differing - higher, "lower"}};
  for (const auto& [count, direction] : directions) {
    if (differing >= 64 && 20 * count >= 19 * differing)
      return fmt::format("{} of the {} elements that differ are {}", count, differing, direction);
  }
  return std::nullopt;
}

Allowance allowance_under(const Noise& noise, const std::vector<Tensor>& ours, Index output) {
  std::vector<Tensor> noisy(ours.size());
  std::ranges::transform(ours, noisy.begin(), &Tensor::copy);
  Random random(1);
  noise.add_to(noisy, random);
  return {ours[output], {noisy[output]}};
}

/// The last rounding of a large element does not excuse a small one.
Judgement judge_by_rounding(const LoneOperator& lone, const Tensor& found,
                            const std::vector<Tensor>& ours, Index output) {
  const Noise noise(lone, ours);
  Allowance allowance = allowance_under(noise, ours, output);
  const NumberFormat format = format_of(found.type.dtype);
  for (Index i : range(found.type.shape.count())) {
    const double limit = 16 * noise.size_at(output, i) + 4 * format.ulp(number_at(ours[output], i));
    if (error_of(number_at(found, i), number_at(ours[output], i)) > limit) allowance.cap(i, limit);
  }
  return allowance.judge(found, ours[output]);
}

}  // namespace

Assessment::Assessment(const Judgement& judgement)
    : passes(judgement.passes()), fails(judgement.fails), text(passes ? "" : to_string(judgement)) {
  fails.resize(judgement.type.shape.count());
}

Index worst_channel(const Tensor& found, const Tensor& ours) {
  std::pair<double, Index> worst;
  for (Index i : range(found.type.shape.count()))
    worst = std::max(worst, {error_of(number_at(found, i), number_at(ours, i)), i});
  return found.type.shape.empty() ? 0 : worst.second % found.type.shape.back();
}

Assessment assess(const LoneOperator& lone, const std::vector<Tensor>& found,
                  const std::vector<Tensor>& ours, Index output, const StockTerms& terms) {
  const bool is_float_product =
      lone.is(Family::product) && is_floating_point(ours.front().type.dtype);
  if (const auto slice = is_float_product
                             ? slice_around(lone, worst_channel(found.front(), ours.front()))
                             : std::nullopt) {
    Judgement judgement = judge_operator(slice->lone, {slice->of(found.front())},
                                         {slice->of(ours.front())}, 0, terms);
    if (judgement.failing > 0) {
      judgement.first_channel = slice->first;
      Assessment assessment = judge(found.front(), ours.front(), {}, {});
      assessment.text =
          fmt::format("In the {} channels from {} on, {}", judgement.type.shape.back(),
                      slice->first, to_string(judgement));
      return assessment;
    }
  }
  return judge_operator(lone, found, ours, output, terms);
}

Allowance rounding_in(const LoneOperator& lone, const std::vector<Tensor>& ours, Index output) {
  return allowance_under(Noise(lone, ours), ours, output);
}

std::vector<std::string> systematic_errors(const LoneOperator& lone, const Tensor& found,
                                           const std::vector<Tensor>& ours, Index output) {
  std::vector<std::string> signs;
  const Accuracy::Mode mode = lone.accuracy().mode;
  if (mode == Accuracy::dot_product || mode == Accuracy::max_relative) {
    const Judgement judgement = judge_by_rounding(lone, found, ours, output);
    if (!judgement.passes()) signs = patterns_of(found, ours[output], judgement.fails);
    if (judgement.failing > 0) {
      const Judgement::Element& worst = judgement.worst.front();
      signs.insert(
          signs.begin(),
          fmt::format("{} off by more than rounding explains: {} is {:.4g}, in place of {:.4g}",
                      counted(judgement.failing, "element"),
                      found.type.shape.index_of(worst.offset), worst.result, worst.reference));
    } else if (!judgement.passes()) {
      signs.insert(signs.begin(), "the mean error is larger than rounding explains");
    }
  }
  if (const auto direction = common_direction(found, ours[output])) signs.push_back(*direction);
  return signs;
}

}  // namespace tosaref
