#pragma once

// Operators that move elements without looking at them. They copy bits, a NaN's payload included,
// and with a block-scaled value its scale.

#include <cstring>

#include "ops/operator.h"

namespace tosaref {

/// The address of an element.
inline std::byte* element_at(const Operand& operand, const Shape& index) {
  return operand.bytes() + operand.shape().offset_of(index) * element_size(operand.dtype());
}

/// Fills the output, copying each element from the address that source(index) gives. `source` may
/// change its argument, which is a copy of the output's index.
template <class Source>
void copy_each_element(Call& op, Source source, Index output = 0) {
  const Operand& target = op.outputs[output];
  const Shape& shape = target.shape();
  const Index size = element_size(target.dtype());
  Shape index(shape.size());
  Shape copy;
  for (Index element : range(shape.count())) {
    op.locate_offset(element, output);
    std::memcpy(target.bytes() + element * size, &noted_access(*source(copy = index)), size);
    shape.advance(index);
  }
}

/// The loops of an operator whose output has its input's elements in the same order.
inline void copy_input(Call& op) { op.output().assign(op.inputs.front()); }

inline constexpr Rule one_entry_per_axis{
    "one_entry_per_axis", ERROR_IF{"length(list) != rank(shape1), or twice that for padding"},
    "one entry for each axis of the input (PAD: two)"};

/// Reports a list that does not have `per_axis` entries for each axis of the first input.
inline bool check_entry_count(Check& op, std::string_view name, const Shape& list,
                              Index per_axis = 1) {
  const Shape& input = op.inputs.front().shape();
  if (list.rank() == per_axis * input.rank()) return true;
  op.fail(one_entry_per_axis, "{} is {} for an input of shape {}", name, list, input);
  return false;
}

/// For sizes that follow from a shape_t, whose entries can be any int64. No real size is as large
/// as a saturated one, so it shows up as a wrong output shape.
inline Index saturating_add(Index a, Index b) {
  Index sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<Index>::max() : sum;
}

inline Index saturating_mul(Index a, Index b) {
  Index product = 0;
  return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<Index>::max() : product;
}

}  // namespace tosaref
