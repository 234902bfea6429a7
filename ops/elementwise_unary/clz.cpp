// CLZ: the number of zero bits above the highest one. In 0, all the bits count.

#include <bit>

#include "ops/common/elementwise.h"

namespace tosaref::ops::CLZ {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  elementwise(op, [](T value) -> T {
    return std::countl_zero(static_cast<std::make_unsigned_t<T>>(value));
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::count_bits,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int32>(loops, pro_int),
              row<Int64>(loops, ext_int64),
          },
      .check = same_shape,
  };
}

}  // namespace tosaref::ops::CLZ
