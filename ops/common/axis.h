#pragma once

// Operators that work along the one axis that their `axis` attribute names.

#include "ops/operator.h"

namespace tosaref {

inline constexpr Rule axis_in_range{"axis_in_range", ERROR_IF{"axis < 0 || axis >= rank(input)"},
                                    "an axis from 0 to the input's rank - 1"};

/// Reports an axis that the first input does not have.
bool check_axis(Check& op);

/// The check of a reduction: the axis shrinks to size 1.
Shapes reduced_shape(Check& op);

/// The same for an operator that drops the axis.
Shapes shape_without_axis(Check& op);

/// The elements along the axis, for one position on all the other axes.
template <class T>
struct Line {
  const T* first;
  Index stride;
  Index size;

  T operator[](Index i) const { return noted_access(first[i * stride]); }
};

/// Computes one output element from each line of the input.
template <class T, class Function>
void for_each_line(Call& op, Function reduce) {
  const Shape& shape = op.inputs.front().shape();
  const Index axis = op.attributes.axis;
  const Index size = shape[axis];
  const Index inner_count = shape.count(axis + 1, shape.rank());
  const T* input = op.inputs.front().elements<T>();
  auto* output = op.output().elements<decltype(reduce(Line<T>{}))>();
  for (Index outer : range(shape.count(0, axis))) {
    for (Index inner : range(inner_count)) {
      op.locate_offset(outer * inner_count + inner);
      output[op.element] =
          reduce(Line<T>{input + outer * size * inner_count + inner, inner_count, size});
    }
  }
}

}  // namespace tosaref
