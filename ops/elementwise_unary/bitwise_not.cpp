// BITWISE_NOT: every bit inverted.

#include "ops/common/elementwise.h"

namespace tosaref::ops::BITWISE_NOT {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) { return static_cast<T>(~value); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Int64>(loops, ext_int64),
          },
      .check = same_shape,
  };
}

}  // namespace tosaref::ops::BITWISE_NOT
