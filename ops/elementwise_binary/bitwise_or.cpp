// BITWISE_OR: the bits that are set in either input.

#include "ops/common/elementwise.h"

namespace tosaref::ops::BITWISE_OR {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T a, T b) { return static_cast<T>(a | b); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::bitwise_or,
      .inputs = {{"input1", "in_out_t"}, {"input2", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, pro_int),
              row<Int32>(loops, pro_int),
              row<Int64>(loops, ext_int64),
          },
      .rules = {ranks_equal, shapes_broadcast},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::BITWISE_OR
