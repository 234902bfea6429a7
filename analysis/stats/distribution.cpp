#include "analysis/stats/distribution.h"

#include <bit>

#include "quant/tensor_values.h"

namespace tosaref {
namespace {

constexpr Index half_bins = Distribution::bins / 2;
constexpr int half_bins_exponent = std::countr_zero(std::uint64_t{half_bins});

/// Calls visit(number, count) until it has covered the tensor.
template <class Visit>
void for_each_number(const Tensor& tensor, bool is_unsigned, Visit visit) {
  const Index count = tensor.type.shape.count();
  const auto each_as = [&]<class T>(T) {
    for (const T element : std::span(tensor.data.as<T>(), count)) visit(element, 1);
  };
  if (tensor.type.dtype == DType::Int32) return each_as(std::int32_t{});
  if (tensor.type.dtype == DType::Fp32) return each_as(float{});
  if (element_size(tensor.type.dtype) > 1) {
    for (Index i : range(count)) visit(number_at(tensor, i, is_unsigned), 1);
    return;
  }
  std::array<Index, 256> counts{};
  for (const std::uint8_t bits : std::span(tensor.data.as<std::uint8_t>(), count)) ++counts[bits];
  for (Index bits : range(std::ssize(counts))) {
    const auto element = static_cast<std::byte>(bits);
    if (counts[bits] > 0)
      visit(number_at(&element, tensor.type.dtype, 0, is_unsigned), counts[bits]);
  }
}

}  // namespace

Distribution::Distribution(const Tensor& tensor, const Coding& coding, const Interval& limits)
    : elements(tensor.type.shape.count()) {
  const double zero = coding.zero_point.value_or(0);
  Interval finite;
  for_each_number(tensor, coding.is_unsigned, [&](double number, Index count) {
    zeros += number == zero ? count : 0;
    saturated += number != zero && (number <= limits.least || number >= limits.most) ? count : 0;
    if (std::isfinite(number)) {
      finite |= {number, number};
    } else {
      not_finite += count;
      range |= std::isnan(number) ? Interval{.has_nan = true} : Interval{number, number};
    }
  });
  range |= finite;

  // No bin of integers is narrower than 1.
  if (!is_floating_point(tensor.type.dtype)) exponent_ = half_bins_exponent;
  while (finite.least < -reach() || finite.most >= reach()) ++exponent_;
  const double per_unit = half_bins / reach();
  for_each_number(tensor, coding.is_unsigned, [&](double number, Index count) {
    if (!std::isfinite(number)) return;
    const double position = number * per_unit;
    const auto towards_zero = static_cast<Index>(position);
    histogram[half_bins + towards_zero - (position < static_cast<double>(towards_zero))] += count;
  });
}

void Distribution::widen_to(int exponent) {
  const int shift = std::min(exponent - exponent_, half_bins_exponent);
  std::array<Index, bins> wider{};
  for (Index bin = 0; bin < bins; ++bin)
    wider[half_bins + ((bin - half_bins) >> shift)] += histogram[bin];
  histogram = wider;
  exponent_ = exponent;
}

void Distribution::operator+=(Distribution other) {
  widen_to(std::max(exponent_, other.exponent_));
  other.widen_to(exponent_);
  std::ranges::transform(histogram, other.histogram, histogram.begin(), std::plus<>());
  range |= other.range;
  elements += other.elements;
  zeros += other.zeros;
  saturated += other.saturated;
  not_finite += other.not_finite;
}

}  // namespace tosaref
