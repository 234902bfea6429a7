// LOGICAL_OR: true where either input is true.

#include "ops/common/elementwise.h"

namespace tosaref::ops::LOGICAL_OR {
namespace {

constexpr auto loops = []<class T>(Call& op) { elementwise(op, [](T a, T b) { return a || b; }); };

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}, {"input2", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows = {row<Bool>(loops, any_profile)},
      .rules = {ranks_equal, shapes_broadcast},
      .check = broadcast_shape,
  };
}

}  // namespace tosaref::ops::LOGICAL_OR
