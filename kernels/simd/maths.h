#pragma once

// Transcendental functions with the bits of quant/maths.h, faster.
//
// Each is approximated in fp64 to a relative error below 2^-39. Where everything within 2^-37 of
// the approximation rounds to one fp32, that is the answer. For the rare other lanes, the exact
// function decides. So fused multiply-add, which differs between targets, is harmless here.

#include "kernels/simd/chain_job.h"
#include "kernels/simd/floats.h"

namespace tosaref::simd::TOSAREF_TARGET {

inline constexpr hn::ScalableTag<double> as_doubles;
using Doubles = hn::Vec<hn::ScalableTag<double>>;

HWY_INLINE Doubles splat(double value) { return hn::Set(as_doubles, value); }

/// A NaN leaves the result to the exact function.
HWY_INLINE Doubles nan_unless(hn::Mask<hn::ScalableTag<double>> holds, Doubles x) {
  return hn::IfThenElse(holds, x, splat(__builtin_nan("")));
}

/// Even and odd terms apart, which halves the chain of dependent steps.
template <int Terms>
HWY_INLINE Doubles polynomial(Doubles x, const double* coefficients) {
  static_assert(Terms % 2 == 0);
  const Doubles square = hn::Mul(x, x);
  Doubles even = splat(coefficients[Terms - 2]);
  Doubles odd = splat(coefficients[Terms - 1]);
#pragma GCC unroll 16
  for (int i = Terms - 4; i >= 0; i -= 2) {
    even = hn::MulAdd(even, square, splat(coefficients[i]));
    odd = hn::MulAdd(odd, square, splat(coefficients[i + 1]));
  }
  return hn::MulAdd(odd, x, even);
}

/// e^x - `less`, for a `less` of -1, 0 or 1.
HWY_INLINE Doubles exp_less(Doubles x, double less) {
  // Beyond 200, every function here has reached its limit in fp32.
  x = hn::Min(hn::Max(x, splat(-200.0)), splat(200.0));
  // x = n ln 2 + r. The sum rounds n to a whole number, and leaves its biased form in the low bits.
  const Doubles rounder = splat(0x1.8p52 + 1023);
  const Doubles biased = hn::MulAdd(x, splat(1.4426950408889634), rounder);
  const Doubles r = hn::NegMulAdd(hn::Sub(biased, rounder), splat(0.6931471805599453), x);
  const Doubles power =
      hn::BitCast(as_doubles, hn::ShiftLeft<52>(hn::BitCast(as_unsigned_longs, biased)));
  static constexpr double taylor[] = {1.0,          1.0 / 2,      1.0 / 6,    1.0 / 24,
                                      1.0 / 120,    1.0 / 720,    1.0 / 5040, 1.0 / 40320,
                                      1.0 / 362880, 1.0 / 3628800};
  return hn::MulAdd(hn::Mul(r, polynomial<10>(r, taylor)), power, hn::Sub(power, splat(less)));
}

HWY_INLINE Doubles approximate_exp(Doubles x) { return exp_less(x, 0); }

HWY_INLINE Doubles approximate_sigmoid(Doubles x) {
  return hn::Div(splat(1.0), exp_less(hn::Neg(x), -1));
}

HWY_INLINE Doubles approximate_tanh(Doubles x) {
  const Doubles e = exp_less(hn::Mul(hn::Abs(x), splat(2.0)), 1);
  return hn::CopySign(hn::Div(e, hn::Add(e, splat(2.0))), x);
}

HWY_INLINE Doubles approximate_erf(Doubles x, const double* coefficients) {
  // From 4 on, erf rounds to 1.
  x = hn::CopySignToAbs(hn::Min(hn::Abs(x), splat(4.0)), x);
  return hn::Mul(
      x, polynomial<erf_terms>(hn::MulSub(hn::Mul(x, x), splat(0.125), splat(1.0)), coefficients));
}

/// Its error is below 2^-49, which leaves room for POW's. NaN unless x is positive and finite.
HWY_INLINE Doubles approximate_log(Doubles x) {
  // x = m 2^n, with m from the square root of a half to that of two. n is biased by 1023.
  const auto bits = hn::BitCast(as_unsigned_longs, x);
  const auto n = hn::ShiftRight<52>(hn::Add(bits, hn::Set(as_unsigned_longs, 0x95F619980C433)));
  const Doubles m = hn::BitCast(
      as_doubles, hn::Sub(bits, hn::ShiftLeft<52>(hn::Sub(n, hn::Set(as_unsigned_longs, 1023)))));
  const Doubles exponent =
      hn::Sub(hn::Or(hn::BitCast(as_doubles, n), splat(0x1p52)), splat(0x1p52 + 1023));
  // log m = 2 atanh s.
  const Doubles s = hn::Div(hn::Sub(m, splat(1.0)), hn::Add(m, splat(1.0)));
  static constexpr double taylor[] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                      2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
  const Doubles log = hn::MulAdd(exponent, splat(0.6931471805599453),
                                 hn::Mul(s, polynomial<10>(hn::Mul(s, s), taylor)));
  return nan_unless(hn::And(hn::Gt(x, splat(0.0)), hn::Lt(x, splat(0x1p128))), log);
}

HWY_INLINE Doubles approximate_pow(Doubles x, Doubles y) {
  const Doubles exponent = hn::Mul(y, approximate_log(x));
  return nan_unless(hn::Eq(exponent, exponent), approximate_exp(exponent));
}

/// sin(x + half_turns pi), for 0 or a half. NaN from 2^22 on.
HWY_INLINE Doubles approximate_sin(Doubles x, double half_turns) {
  // x + half_turns pi = n pi + r. The first two parts of pi are short, so their products are exact.
  const Doubles rounder = splat(0x1.8p52);
  const Doubles biased =
      hn::Add(hn::MulAdd(x, splat(0.3183098861837907), splat(half_turns)), rounder);
  const Doubles n = hn::Sub(hn::Sub(biased, rounder), splat(half_turns));
  Doubles r = hn::NegMulAdd(n, splat(0x1.921fb54p1), x);
  r = hn::NegMulAdd(n, splat(0x1.10b4611p-29), r);
  r = hn::NegMulAdd(n, splat(0x1.4c4c6628b80dcp-58), r);
  static constexpr double taylor[] = {1.0,
                                      -1.0 / 6,
                                      1.0 / 120,
                                      -1.0 / 5040,
                                      1.0 / 362880,
                                      -1.0 / 39916800,
                                      1.0 / 6227020800,
                                      -1.0 / 1307674368000,
                                      1.0 / 355687428096000,
                                      -1.0 / 121645100408832000.0};
  const Doubles sign =
      hn::BitCast(as_doubles, hn::ShiftLeft<63>(hn::BitCast(as_unsigned_longs, biased)));
  return nan_unless(hn::Lt(hn::Abs(x), splat(0x1p22)),
                    hn::Xor(hn::Mul(r, polynomial<10>(hn::Mul(r, r), taylor)), sign));
}

HWY_NOINLINE inline Floats settle_lanes(Floats x, Floats y, Floats result, Ints is_unsettled,
                                        float (*exact)(float, float)) {
  float inputs[lanes];
  float second_inputs[lanes];
  float results[lanes];
  int32_t flags[lanes];
  hn::StoreU(x, as_floats, inputs);
  hn::StoreU(y, as_floats, second_inputs);
  hn::StoreU(result, as_floats, results);
  store(is_unsettled, flags);
  for (Index lane = 0; lane < lanes; ++lane) {
    if (flags[lane] != 0) results[lane] = exact(inputs[lane], second_inputs[lane]);
  }
  return hn::LoadU(as_floats, results);
}

/// An fp32 that narrows to the correctly rounded result in the format.
template <class Format, class Approximate>
HWY_INLINE Floats correctly_rounded(Floats x, Floats y, Approximate approximate,
                                    float (*exact)(float, float)) {
  const hn::Half<std::remove_const_t<decltype(as_floats)>> as_half;
  const auto wide = [](auto half) { return hn::PromoteTo(as_doubles, half); };
  const Doubles lower =
      approximate(wide(hn::LowerHalf(as_half, x)), wide(hn::LowerHalf(as_half, y)));
  const Doubles upper =
      approximate(wide(hn::UpperHalf(as_half, x)), wide(hn::UpperHalf(as_half, y)));
  const auto rounded = [&](double factor) {
    return hn::Combine(as_floats, hn::DemoteTo(as_half, hn::Mul(upper, splat(factor))),
                       hn::DemoteTo(as_half, hn::Mul(lower, splat(factor))));
  };
  const Floats result = rounded(1 + 0x1p-37);
  // Some targets saturate where they should overflow, so the largest number is in doubt too.
  // A narrow format rounds a second time, so there the fp32's neighbours must agree instead.
  const auto agrees =
      std::is_same_v<Format, Fp32Format>
          ? hn::Eq(result, rounded(1 - 0x1p-37))
          : hn::Eq(Format::round(floats_of(hn::Add(bits_of(hn::Abs(result)), splat(1)))),
                   Format::round(
                       floats_of(hn::Max(hn::Sub(bits_of(hn::Abs(result)), splat(1)), splat(0)))));
  const auto is_settled = hn::And(agrees, hn::Lt(hn::Abs(result), splat(0x1.fffffep127F)));
  const Ints is_unsettled = flags_of(hn::Or(hn::Not(is_settled), hn::IsNaN(x)));
  return HWY_UNLIKELY(any_negative(is_unsettled)) ? settle_lanes(x, y, result, is_unsettled, exact)
                                                  : result;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
