#include "ops/common/axis.h"

namespace tosaref {

bool check_axis(Check& op) {
  const Index axis = op.attributes.axis;
  const Shape& shape = op.inputs.front().shape();
  if (0 <= axis && axis < shape.rank()) return true;
  op.fail(axis_in_range, "axis {} of an input of shape {}", axis, shape);
  return false;
}

Shapes shape_without_axis(Check& op) {
  if (!check_axis(op)) return {};
  Shape shape = op.inputs.front().shape();
  shape.erase(shape.begin() + op.attributes.axis);
  return {shape};
}

Shapes reduced_shape(Check& op) {
  if (!check_axis(op)) return {};
  Shape shape = op.inputs.front().shape();
  shape[op.attributes.axis] = 1;
  return {shape};
}

}  // namespace tosaref
