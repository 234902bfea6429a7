#include "tests/support/oracle.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

namespace tosaref::testing {
namespace {

/// As the specification and OCP's standards give it. Nothing here comes from quant/.
struct Definition {
  int exponent_bits;
  int fraction_bits;
  double largest;
  double overflow;  ///< what a larger magnitude becomes

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

Definition definition_of(DType dtype) {
  static const std::map<DType, Definition> all{{DType::Fp4E2M1, {2, 1, 6, 6}},
                                               {DType::Fp6E2M3, {2, 3, 7.5, 7.5}},
                                               {DType::Fp6E3M2, {3, 2, 28, 28}},
                                               {DType::Fp8E4M3, {4, 3, 448, NAN}},
                                               {DType::Fp8E5M2, {5, 2, 57344, INFINITY}},
                                               {DType::Fp16, {5, 10, 65504, INFINITY}},
                                               {DType::Bf16, {8, 7, 0x1p128 - 0x1p120, INFINITY}},
                                               {DType::Fp32, {8, 23, 0x1p128 - 0x1p104, INFINITY}}};
  return all.at(dtype);
}

/// MPFR makes it +infinity for -0, and TOSA does not.
int rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_ui_div(result, 1, x, mode);
}

int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  MPFR_DECL_INIT(wide, 256);
  mpfr_neg(wide, x, mode);
  mpfr_exp(wide, wide, mode);
  mpfr_add_ui(wide, wide, 1, mode);
  return mpfr_ui_div(result, 1, wide, mode);
}

}  // namespace

int copy(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_set(result, x, mode); }

const std::array<UnaryFunction, 13> unary_functions{{{Op::ABS, mpfr_abs},
                                                     {Op::CEIL, mpfr_rint_ceil},
                                                     {Op::COS, mpfr_cos},
                                                     {Op::ERF, mpfr_erf},
                                                     {Op::EXP, mpfr_exp},
                                                     {Op::FLOOR, mpfr_rint_floor},
                                                     {Op::LOG, mpfr_log},
                                                     {Op::NEGATE, mpfr_neg},
                                                     {Op::RECIPROCAL, reciprocal},
                                                     {Op::RSQRT, rsqrt},
                                                     {Op::SIGMOID, sigmoid},
                                                     {Op::SIN, mpfr_sin},
                                                     {Op::TANH, mpfr_tanh}}};

double rounded_by_mpfr(Function function, double x, DType dtype) {
  const Definition format = definition_of(dtype);
  MPFR_DECL_INIT(argument, 53);
  mpfr_t result;
  mpfr_init2(result, format.fraction_bits + 1);
  mpfr_set_d(argument, x, MPFR_RNDN);
  int direction = function(result, argument, MPFR_RNDN);
  const mpfr_exp_t usual = mpfr_get_emin();
  mpfr_set_emin(2 - format.bias() - format.fraction_bits);
  direction = mpfr_check_range(result, direction, MPFR_RNDN);
  mpfr_subnormalize(result, direction, MPFR_RNDN);
  mpfr_set_emin(usual);
  const double rounded = mpfr_get_d(result, MPFR_RNDN);
  mpfr_clear(result);
  return std::fabs(rounded) > format.largest ? std::copysign(format.overflow, rounded) : rounded;
}

double decoded(DType dtype, Index bits) {
  if (dtype == DType::MxInt8) return static_cast<std::int8_t>(bits) / 64.0;
  if (dtype == DType::Fp8UE8M0)
    return bits == 255 ? NAN : std::ldexp(1, static_cast<int>(bits) - 127);
  const Definition format = definition_of(dtype);
  const int one = 1 << format.fraction_bits;
  const int fraction = static_cast<int>(bits % one);
  const int exponent = static_cast<int>(bits / one % (1 << format.exponent_bits));
  double magnitude = std::ldexp(exponent == 0 ? fraction : one + fraction,
                                std::max(exponent, 1) - format.bias() - format.fraction_bits);
  if (magnitude > format.largest) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits / one >> format.exponent_bits == 0 ? magnitude : -magnitude;
}

}  // namespace tosaref::testing
