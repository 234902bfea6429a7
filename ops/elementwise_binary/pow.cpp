// POW: input1 to the power of input2.

#include <cfloat>
#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "quant/convert.h"
#include "quant/maths.h"
#include "quant/number_format.h"

namespace tosaref::ops::POW {
namespace {

constexpr Rule operands_finite{
    "operands_finite", REQUIRE{"is_finite(value1) && is_finite(value2)", Hazard::illegal_value},
    "a base and an exponent that are neither NaN nor infinite"};
constexpr Rule base_not_negative{"base_not_negative", REQUIRE{"value1 >= 0", Hazard::illegal_value},
                                 "a base of 0 or more, even with a whole exponent"};
constexpr Rule zero_base_positive_exponent{
    "zero_base_positive_exponent", REQUIRE{"value1 > 0 || value2 > 0", Hazard::power_of_zero},
    "an exponent above 0 where the base is 0"};

constexpr Legal legal_bases{"finite, and 0 or more",
                            [](const Arguments& /*op*/, const Operand& /*operand*/) -> LegalValues {
                              return {0, DBL_MAX, true, /*allows_nan=*/false};
                            },
                            &base_not_negative};

constexpr Legal legal_exponents{
    "finite", [](const Arguments& /*op*/, const Operand& /*operand*/) -> LegalValues {
      return {-DBL_MAX, DBL_MAX, true, /*allows_nan=*/false};
    }};

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T base, T exponent) {
    const auto x = value_of(base);
    const auto y = value_of(exponent);
    if (!std::isfinite(x) || !std::isfinite(y)) fail(operands_finite, "{} ^ {}", x, y);
    if (x < 0) fail(base_not_negative, "{} ^ {}", x, y);
    if (x == 0 && y <= 0) fail(zero_base_positive_exponent, "{} ^ {}", x, y);
    return round_to<T>(maths::pow(std::fabs(x), y));  // a base of -0 counts as +0
  });
};

Accuracy accuracy(const Arguments& /*op*/) { return {.mode = Accuracy::precomputed}; }

/// What exp(y * log(x)) could lose, with each step at the limit of its own accuracy.
void bounds(Call& op, const PreciseRun& /*precise*/) {
  const NumberFormat format = format_of(op.output().value().declared_dtype());
  elementwise(op, [&](double x, double y) {
    if (x == 0 || y == 0) return 0.0;
    const double exponent = y * maths::log(x);
    const double result = maths::pow(x, y);
    const double mul_error = format.error_bound(exponent, 5.5, std::fabs(0.55 * y));
    const double ulps = exp_error_base(op) + 2 * std::fabs(exponent + mul_error);
    return result * maths::expm1(mul_error) + format.error_bound(result, ulps);
  });
}

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::power,
      .inputs = {{"input1", "in_out_t", any_rank, Role::data, &legal_bases},
                 {"input2", "in_out_t", any_rank, Role::data, &legal_exponents}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .rules = {ranks_equal, shapes_broadcast, operands_finite, base_not_negative,
                zero_base_positive_exponent},
      .check = broadcast_shape,
      .accuracy = accuracy,
      .bounds = bounds,
  };
}

}  // namespace tosaref::ops::POW
