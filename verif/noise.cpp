#include "verif/noise.h"

#include <algorithm>
#include <cmath>

#include "quant/number_format.h"
#include "reference_model/channel_slice.h"
#include "verif/judgement.h"

namespace tosaref {
namespace {

/// A sum's bound is its worst case, far above what any order of summation gives. So it is scaled
/// down to our own largest error. The last rounding is left out, since it goes with each element's
/// size.
std::vector<float> errors_of_summation(const LoneOperator& lone, const Accuracy& accuracy,
                                       const Tensor& result, const Tensor& reference,
                                       const Tensor& bounds) {
  const NumberFormat format = format_of(result.type.dtype);
  const bool has_bounds = accuracy.mode == Accuracy::dot_product;
  const auto bound_at = [&](Index i) { return has_bounds ? number_at(bounds, i) : 1; };
  double share = has_bounds ? 0x1p-24 : 0;
  for (Index i : range(result.type.shape.count())) {
    const double excess = error_of(number_at(result, i), number_at(reference, i)) -
                          format.ulp(number_at(reference, i)) / 2;
    if (std::isfinite(excess / bound_at(i))) share = std::max(share, excess / bound_at(i));
  }
  // fp32 is also computed by Winograd's method, or from bf16 parts.
  if (lone.dtype() == DType::Fp32) share *= 8;
  std::vector<float> sizes(result.type.shape.count());
  for (Index i : range(std::ssize(sizes))) sizes[i] = static_cast<float>(share * bound_at(i));
  return sizes;
}

std::vector<std::vector<float>> sizes_for(const LoneOperator& lone,
                                          const std::vector<Tensor>& results) {
  const Accuracy accuracy = lone.accuracy();
  std::vector<std::vector<float>> sizes(results.size());
  if (accuracy.mode == Accuracy::exact) return sizes;
  if (is_correctly_rounded(lone) || accuracy.mode == Accuracy::rescale_inexact) return {{0}};
  if (const std::optional<ChannelSlice> slice = slice_around(lone, 0))
    return {{std::ranges::max(sizes_for(slice->lone, {slice->of(results.front())}).front())}};

  const Session::Reference precise = lone.run_precisely();
  for (Index i : range(std::ssize(results))) {
    if (accuracy.mode == Accuracy::dot_product || accuracy.mode == Accuracy::max_relative) {
      sizes[i] =
          errors_of_summation(lone, accuracy, results[i], precise.outputs[i], precise.bounds[i]);
    } else if (results[i].type.dtype !=
               DType::Fp8UE8M0) {  // another scale would go with other values
      const NumberFormat format = format_of(results[i].type.dtype);
      judge(results[i], precise.outputs[i], precise.bounds[i], accuracy,
            [&](const Judgement::Element& each) {
              sizes[i].push_back(
                  static_cast<float>(std::max(each.bound / 2 - format.ulp(each.result) / 2, 0.0)));
            });
    }
  }
  return sizes;
}

}  // namespace

bool is_correctly_rounded(const LoneOperator& lone) {
  const Accuracy accuracy = lone.accuracy();
  return accuracy.mode == Accuracy::ulps && accuracy.ulp <= 0.5 && !accuracy.ulp_lower;
}

Noise::Noise(const LoneOperator& lone, const std::vector<Tensor>& results)
    : sizes_(sizes_for(lone, results)) {}

void Noise::add_to(const std::vector<Tensor>& results, Random& random, double gain) const {
  for (Index output : range(std::ssize(results))) {
    const Tensor& result = results[output];
    if (sizes_[output].empty()) continue;
    const NumberFormat format = format_of(result.type.dtype);
    const bool is_float = is_floating_point(result.type.dtype);
    const std::vector<double> values = numbers_of(result);
    // Half an ULP cannot be stored. A whole one in every fourth element has the same mean square.
    const bool is_sparse = is_float && values.size() >= 64 && std::fabs(gain) == 1;
    fill_with(result, [&](Index i) {
      const std::uint64_t bits = random.next();
      const double ulp = is_sparse && bits % 4 != 0 ? 0 : is_float ? format.ulp(values[i]) : 1;
      // From 0.5 to 1.5. Noises of one size would often cancel, in two like operators in a row.
      const double spread = 0.5 + static_cast<double>(bits >> 8 & 255) / 256;
      const double changed =
          values[i] + (bits >> 63 == 0 ? gain : -gain) * (spread * size_at(output, i) + ulp);
      if (!std::isfinite(changed)) return values[i];
      return is_block_scaled(result.type.dtype)
                 ? changed
                 : std::clamp(changed, format.lowest, format.highest);
    });
  }
}

}  // namespace tosaref
