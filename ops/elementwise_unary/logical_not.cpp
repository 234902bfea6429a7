// LOGICAL_NOT: true where the input is false.

#include "ops/common/elementwise.h"

namespace tosaref::ops::LOGICAL_NOT {
namespace {

constexpr auto loops = []<class T>(Call& op) { elementwise(op, [](T value) { return !value; }); };

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .is_monotone = true,
      .inputs = {{"input1", "in_out_t"}},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows = {row<Bool>(loops, any_profile)},
      .check = same_shape,
  };
}

}  // namespace tosaref::ops::LOGICAL_NOT
