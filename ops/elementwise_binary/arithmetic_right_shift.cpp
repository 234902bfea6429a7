// ARITHMETIC_RIGHT_SHIFT: input1 / 2^input2, rounded down. With `round`, it is rounded to nearest,
// and halves go up.

#include "ops/common/elementwise.h"
#include "ops/common/shift.h"

namespace tosaref::ops::ARITHMETIC_RIGHT_SHIFT {
namespace {

Features needs(const Attributes& attributes) { return attributes.round ? pro_int : Features{}; }

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [&](T value, T shift) {
    require_shift_within_width(value, shift);
    const bool rounds_up = op.attributes.round && shift > 0 && (value >> (shift - 1) & 1) != 0;
    return static_cast<T>(add_rounding(shift_right(value, static_cast<int>(shift)), rounds_up));
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}, shift_amount_argument},
      .attributes = {"round"},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast, shift_within_width},
      .check = broadcast_shape,
      .needs = needs,
  };
}

}  // namespace tosaref::ops::ARITHMETIC_RIGHT_SHIFT
