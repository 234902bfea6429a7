// The check of one element in each compliance mode.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/diagnostic.h"
#include "core/text.h"
#include "quant/convert.h"
#include "quant/element.h"
#include "quant/float_environment.h"
#include "quant/maths.h"
#include "quant/number_format.h"
#include "verif/conversions.h"
#include "verif/judgement.h"

namespace tosaref {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr Rule mode_suits_type{Verdict::not_run, "compliance.mode",
                               "EXACT or RESCALE_INEXACT for integers, any mode but the latter for "
                               "floats, and EXACT or ULP for values with scales"};

class Checker {
 public:
  Checker(DType dtype, const Accuracy& accuracy)
      : dtype_(dtype), format_(format_of(dtype)), accuracy_(accuracy) {
    const bool is_for_integers = accuracy.mode == Accuracy::rescale_inexact;
    const bool suits = is_block_scaled(dtype) ? accuracy.mode == Accuracy::ulps
                                              : is_floating_point(dtype) != is_for_integers;
    if (accuracy.mode != Accuracy::exact && !suits) {
      fail(mode_suits_type, "{} for {}", Accuracy::mode_names[accuracy.mode], dtype);
    }
    if (accuracy.mode == Accuracy::reduce_product) {
      product_error_ = maths::pow(1 + format_.ulp(1) / 2, static_cast<double>(accuracy.n)) - 1;
    }
  }

  ElementCheck operator()(double result, double reference, double bounds) {
    switch (accuracy_.mode) {
      case Accuracy::exact:
        return {is_floating_point(dtype_) ? within(result, reference, 0).passes
                                          : result == reference};
      case Accuracy::ulps: {
        if (dtype_ == DType::Fp8UE8M0 && std::isnan(reference)) return {true, infinity};
        if (accuracy_.follows_specification && accuracy_.is_conversion)
          return check_conversion(format_, result, reference);
        const double ulp = format_.ulp(reference);
        return within(result, reference, accuracy_.ulp * ulp,
                      accuracy_.ulp_lower.value_or(accuracy_.ulp) * ulp);
      }
      case Accuracy::abs_error: return within(result, reference, absolute_bound(reference, bounds));
      case Accuracy::max_relative:
        return within(result, reference,
                      std::max(accuracy_.max * accuracy_.scale,
                               format_.error_bound(accuracy_.max, accuracy_.ulp_bound)));
      case Accuracy::reduce_product:
        if (accuracy_.allows_any_order) return product_in_any_order(result, reference, bounds);
        return within(result, reference,
                      std::max(std::fabs(reference), format_.normal_min) * product_error_);
      case Accuracy::precomputed: return within(result, reference, bounds);
      case Accuracy::from_block:
        return within(result, reference, bound_from_block(reference, bounds));
      case Accuracy::dot_product: return dot_product(result, reference, bounds);
      case Accuracy::fp_special: return {has_same_class(result, reference, bounds), infinity};
      case Accuracy::rescale_inexact:
        return {reference <= result && result <= bounds, bounds - reference};
    }
    return {false};
  }

  /// The dot-product checks on all `count` errors together.
  [[nodiscard]] std::vector<std::string> statistics(Index count) const {
    std::vector<std::string> failures;
    if (accuracy_.mode != Accuracy::dot_product) return failures;
    const auto [most_squares, most] = statistical_bounds(count);
    if (std::fabs(error_sum_) > most) {
      failures.push_back(
          fmt::format("the errors are biased: their sum is {:.6g} units, and the bound is {:.6g}",
                      error_sum_, most));
    }
    if (error_squares_ > most_squares) {
      failures.push_back(fmt::format(
          "the errors vary too much: their mean square is {:.6g} units, and the bound is {:.6g}",
          error_squares_ / static_cast<double>(count), accuracy_.variance_error_bound));
    }
    return failures;
  }

  /// The larger share that those two take of their bounds, as sizes of errors.
  [[nodiscard]] double statistics_used(Index count) const {
    if (accuracy_.mode != Accuracy::dot_product) return 0;
    const auto [most_squares, most_sum] = statistical_bounds(count);
    return std::max(std::sqrt(error_squares_ / most_squares), std::fabs(error_sum_) / most_sum);
  }

 private:
  /// On the sum of the errors' squares, and on their sum.
  [[nodiscard]] std::array<double, 2> statistical_bounds(Index count) const {
    const double most_squares = accuracy_.variance_error_bound * static_cast<double>(count);
    // The other data sets are not centred on zero, so their errors need not be.
    const bool is_centred = accuracy_.data_set >= 3 && accuracy_.data_set <= 5;
    return {most_squares, is_centred ? std::sqrt(10 * most_squares) : infinity};
  }

  [[nodiscard]] ElementCheck within(double result, double reference, double bound) const {
    return within(result, reference, bound, bound);
  }

  /// tosa_reference_check_fp_bnd, with a bound away from zero and another towards it.
  [[nodiscard]] ElementCheck within(double result, double reference, double outward,
                                    double inward) const {
    if (std::isnan(reference)) return {std::isnan(result) || !format_.has_nan};
    if (!std::isfinite(outward)) return {true, infinity};
    const double cap = reference < 0 ? -format_.lowest : format_.highest;
    if (reference < 0) {
      reference = -reference;
      result = -result;
    }
    double most = reference + outward;
    double least = reference - inward;
    if (!format_.has_nan) {
      least = std::min(least, cap);  // it saturates
    } else {
      if (most > cap) most = infinity;
      if (std::fabs(least) > cap) least *= infinity;
    }
    const double bound = result < reference ? inward : outward;
    if (result == 0 && format_.may_flush) return {least < format_.normal_min, bound};
    if (std::isnan(result) && dtype_ == DType::Fp8E4M3) return {most == infinity, bound};
    return {least <= result && result <= most, bound};
  }

  [[nodiscard]] double absolute_bound(double reference, double bounds) const {
    const bool is_magnitude = accuracy_.bound_as_magnitude;
    // The pseudocode's exp2 takes an integer, so half of 23 bits is 11.
    const double bits = format_.fraction_bits;
    const double divisor = accuracy_.follows_specification
                               ? bits / std::floor(bits / accuracy_.normal_divisor)
                               : accuracy_.normal_divisor;
    const double bound = format_.error_bound(is_magnitude ? bounds : reference,
                                             accuracy_.base_bound + (is_magnitude ? 0 : bounds),
                                             accuracy_.lower_bound, divisor);
    return std::max(bound, accuracy_.max_compare);
  }

  /// tosa_reference_check_from_block: an ULP that the output's type has at the value, scaled.
  [[nodiscard]] double bound_from_block(double reference, double scale) const {
    if (!std::isfinite(reference) || reference == 0 || std::isnan(scale)) return 0;
    return std::max(format_.ulp(reference / scale) * scale, format_.normal_min);
  }

  /// The draft's check of REDUCE_PRODUCT. `bounds` is the product of the factors of magnitude
  /// above 1.
  [[nodiscard]] ElementCheck product_in_any_order(double result, double reference,
                                                  double bounds) const {
    if (std::isnan(reference)) return {std::isnan(result)};
    if (!(bounds >= 1)) return {false};
    const auto n = static_cast<double>(accuracy_.n);
    const double half_ulp = format_.ulp(1) / 2;
    const double rounds_to_zero = format_.normal_min * half_ulp;
    // How far up and down a partial product can get.
    const double highest = bounds * maths::pow(1 + half_ulp, n - 1);
    const double lowest = std::fabs(reference) / bounds * maths::pow(1 - half_ulp, n - 1);
    const bool may_overflow = highest > format_.highest;
    // An infinite factor hides how small the others are.
    const bool may_underflow = std::isnan(lowest) || lowest < rounds_to_zero;

    if (std::isnan(result)) return {may_overflow && may_underflow};
    if (std::isinf(result) && std::signbit(result) != std::signbit(reference)) return {false};
    if ((std::isinf(result) && may_overflow) || (result == 0 && may_underflow))
      return {true, infinity};
    // A subnormal partial product has fewer bits, and so a larger relative error.
    const double step_error = std::fmin(std::fmax(rounds_to_zero / lowest, half_ulp), 0.5);
    return within(result, reference, std::fabs(reference) * (maths::pow(1 + step_error, n) - 1));
  }

  /// The loop's body in tosa_reference_check_dotproduct.
  ElementCheck dot_product(double result, double reference, double bounds) {
    if (std::isnan(reference)) return {std::isnan(result)};
    const double half_ulp = format_.ulp(1) / 2;
    const auto abs_bound = static_cast<double>(accuracy_.abs_bound);
    // The limit is lifted where the bound becomes infinity, which fp8e4m3 does not have.
    const bool can_be_lifted = format_.has_infinity || !accuracy_.follows_specification;
    if (std::isnan(bounds) || (can_be_lifted && overflows(bounds * (1 + abs_bound * half_ulp))))
      return {true, infinity};
    if (bounds == 0) return {reference == 0 && result == 0};

    const double unit = std::max(bounds * half_ulp, format_.normal_min);
    const double error = (result - reference) / unit;
    // The pseudocode's comparison would let any NaN through. Here it must stand for an overflow.
    if (std::isnan(result) && !can_be_lifted)
      return {overflows(std::fabs(reference) + abs_bound * unit), abs_bound * unit};
    const bool passes = std::fabs(error) <= abs_bound;
    if (passes) {
      error_sum_ += error;
      error_squares_ += error * error;
    }
    return {passes, abs_bound * unit};
  }

  [[nodiscard]] bool overflows(double value) const {
    return !std::isfinite(rounded_to(dtype_, value));
  }

  [[nodiscard]] bool has_same_class(double result, double reference, double bounds) const {
    if (std::isnan(reference)) return std::isnan(result);
    if (std::isnan(result))
      return std::isnan(bounds) || (dtype_ == DType::Fp8E4M3 && overflows(reference));
    if (result == 0 && reference == 0) return true;
    const bool has_size = std::isinf(result) ? overflows(reference) : std::isfinite(reference);
    return has_size && std::signbit(result) == std::signbit(reference);
  }

  DType dtype_;
  NumberFormat format_;
  const Accuracy& accuracy_;
  double product_error_ = 0;
  double error_sum_ = 0;
  double error_squares_ = 0;
};

/// Judges the two factors of each block-scaled element.
class BlockChecker {
 public:
  BlockChecker(const Tensor& result, const Tensor& reference, const Accuracy& accuracy)
      : result_(result),
        reference_(reference),
        format_(format_of(result.type.dtype)),
        accuracy_(accuracy),
        for_scales_{.mode = accuracy.mode, .ulp = 1},
        values_(result.type.dtype, accuracy),
        scales_(DType::Fp8UE8M0, for_scales_) {}

  /// tosa_reference_check_scale, unless the mode is EXACT.
  ElementCheck operator()(Index offset) {
    const auto [value, scale] = factors_of(result_, offset);
    const auto [right_value, right_scale] = factors_of(reference_, offset);
    const bool has_good_scale = scales_(scale, right_scale, 0).passes;
    if (for_scales_.mode == Accuracy::exact)
      return {has_good_scale && values_(value, right_value, 0).passes};
    if (std::isnan(right_scale)) return {true, infinity};
    // A device that has chosen another scale must have divided by that one.
    const double wanted = right_value * right_scale / scale;
    if (accuracy_.follows_specification && std::isnan(scale)) return {false};
    const ElementCheck outcome = accuracy_.follows_specification
                                     ? check_scaled_value(format_, value, wanted, accuracy_.ulp)
                                     : values_(value, wanted, 0);
    return {has_good_scale && outcome.passes, outcome.bound * right_scale};
  }

 private:
  static std::array<double, 2> factors_of(const Tensor& tensor, Index offset) {
    return {unscaled_at(tensor.data.data(), tensor.type.dtype, offset),
            scale_at(tensor.data.data(), tensor.type.dtype, offset)};
  }

  const Tensor& result_;
  const Tensor& reference_;
  NumberFormat format_;
  const Accuracy& accuracy_;
  Accuracy for_scales_;
  Checker values_;
  Checker scales_;
};

bool is_identical(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Applies check(offset, result, reference) to every element.
template <class Check>
Judgement judge_each(const Tensor& result, const Tensor& reference, bool is_unsigned, Check check,
                     const std::function<void(const Judgement::Element&)>& on_each = {}) {
  Judgement judgement{.type = result.type};
  const Index count = result.type.shape.count();

  for (Index i : range(count)) {
    const double found = number_at(result.data.data(), result.type.dtype, i, is_unsigned);
    const double wanted = number_at(reference.data.data(), reference.type.dtype, i, is_unsigned);
    const auto [passes, bound] = check(i, found, wanted);
    Judgement::Element element{i, found, wanted, error_of(found, wanted), bound, passes};
    if (bit_width(result.type.dtype) == 64 && !is_floating_point(result.type.dtype)) {
      // Integers this wide are always exact.
      element.integers = {result.data.as<Int64>()[i], reference.data.as<Int64>()[i]};
      element.error =
          std::fabs(static_cast<double>(Int128{element.integers[0]} - element.integers[1]));
      element.passes = element.error == 0;
    } else if (!is_floating_point(result.type.dtype)) {
      element.integers = {static_cast<Int64>(found), static_cast<Int64>(wanted)};
    }
    if (on_each) on_each(element);

    judgement.add(element);
  }
  return judgement;
}

}  // namespace

Judgement judge(const Tensor& result, const Tensor& reference, const Tensor& bounds,
                const Accuracy& accuracy,
                const std::function<void(const Judgement::Element&)>& on_each) {
  const DefaultFloatEnvironment rounding;
  Checker checker(result.type.dtype, accuracy);
  const bool is_unsigned = accuracy.unsigned_data;
  std::optional<BlockChecker> block_checker;
  if (is_block_scaled(result.type.dtype)) block_checker.emplace(result, reference, accuracy);
  const auto check = [&](Index i, double found, double wanted) {
    if (block_checker) return (*block_checker)(i);
    return checker(found, wanted,
                   accuracy.needs_bounds()
                       ? number_at(bounds.data.data(), bounds.type.dtype, i, is_unsigned)
                       : 0);
  };
  Judgement judgement = judge_each(result, reference, is_unsigned, check, on_each);
  judgement.mode = Accuracy::mode_names[accuracy.mode];
  judgement.used = std::max(judgement.used, checker.statistics_used(result.type.shape.count()));
  judgement.statistics = checker.statistics(result.type.shape.count());
  return judgement;
}

Judgement judge_special_values(const Tensor& input, const Tensor& result, const Tensor& reference) {
  Judgement judgement =
      judge_each(result, reference, false, [&](Index i, double found, double wanted) {
        const double x = number_at(input.data.data(), input.type.dtype, i);
        return x == 0 || std::isinf(x) ? ElementCheck{is_identical(found, wanted)}
                                       : ElementCheck{true, infinity};
      });
  judgement.mode = "zero and infinity";
  return judgement;
}

Judgement compare_bits(const Tensor& result, const Tensor& expected) {
  const DType dtype = result.type.dtype;
  Judgement judgement =
      judge_each(result, expected, false, [&](Index i, double found, double wanted) {
        const bool has_other_scale =
            is_block_scaled(dtype) && !is_identical(scale_at(result.data.data(), dtype, i),
                                                    scale_at(expected.data.data(), dtype, i));
        return ElementCheck{is_identical(found, wanted) && !has_other_scale};
      });
  judgement.mode = "bit-exact";
  return judgement;
}

}  // namespace tosaref
