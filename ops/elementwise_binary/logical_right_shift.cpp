// LOGICAL_RIGHT_SHIFT: input1 shifted right by input2 bits. Zeros enter at the top of the element's
// own width.

#include "ops/common/elementwise.h"
#include "ops/common/shift.h"

namespace tosaref::ops::LOGICAL_RIGHT_SHIFT {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value, T shift) {
    require_shift_within_width(value, shift);
    return truncate_to<T>(shift_in_zeros(unsigned_value_of(value), static_cast<int>(shift)));
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}, shift_amount_argument},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, any_profile),
              row<Int16>(loops, any_profile),
              row<Int32>(loops, any_profile),
              row<Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast, shift_within_width},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::LOGICAL_RIGHT_SHIFT
