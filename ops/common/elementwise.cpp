#include "ops/common/elementwise.h"

namespace tosaref {

Shapes same_shape(Check& op) { return {op.inputs.front().shape()}; }

Shapes broadcast_shape(Check& op) {
  Shape result = op.inputs.front().shape();
  for (Index i : range(1, std::ssize(op.inputs))) {
    if (op.definition.inputs[i].is_constant) continue;
    const Shape& shape = op.inputs[i].shape();
    if (shape.rank() != result.rank()) {
      op.fail(ranks_equal, "shapes {} and {}", result, shape);
      return {};
    }
    const Shape so_far = result;
    for (Index axis : range(shape.rank())) {
      if (result[axis] == 1) result[axis] = shape[axis];
      if (shape[axis] != 1 && shape[axis] != result[axis]) {
        op.fail(shapes_broadcast, "shapes {} and {} differ on axis {}", so_far, shape, axis);
        return {};
      }
    }
  }
  return {result};
}

BroadcastWalker::BroadcastWalker(const Call& op, Index input_count) {
  const Shape& shape = op.output().shape();
  for (Index axis : range(shape.rank())) {
    if (shape[axis] == 1) continue;
    Axis& walked = axes_.emplace_back(Axis{.size = shape[axis]});
    for (Index i : range(input_count)) {
      const Shape& input = op.inputs[i].shape();
      walked.strides[i] = input[axis] == 1 ? 0 : input.count(axis + 1, input.rank());
    }
  }
}

}  // namespace tosaref
