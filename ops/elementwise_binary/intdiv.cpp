// INTDIV: input1 / input2, rounded towards zero.

#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::INTDIV {
namespace {

constexpr Rule divisor_not_zero{"divisor_not_zero", REQUIRE{"value2 != 0", Hazard::illegal_value},
                                "a divisor other than 0"};

constexpr Legal legal_divisors{
    "not 0", [](const Arguments& /*op*/, const Operand& /*operand*/) -> LegalValues {
      return {.allows_zero = false};
    }};

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T dividend, T divisor) {
    if (divisor == 0) fail(divisor_not_zero, "{} / 0", dividend);
    if (dividend == minimum<T> && divisor == -1) {
      fail(no_overflow, "{} / -1 = {}, outside {}", dividend, -with_headroom(dividend),
           dtype_of<T>);
    }
    return divide(dividend, divisor);
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::divide,
      .inputs = {{"input1", "in_out_t"},
                 {"input2", "in_out_t", any_rank, Role::data, &legal_divisors}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int32>(loops, any_profile),
              row<Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast, divisor_not_zero, no_overflow},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::INTDIV
