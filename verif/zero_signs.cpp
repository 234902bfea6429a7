#include "verif/zero_signs.h"

#include "quant/element.h"
#include "quant/tensor_values.h"

namespace tosaref {

bool may_give_either_zero(const Operator& definition) {
  return definition.is(Operation::maximum) || definition.is(Operation::minimum) ||
         definition.is(Operation::clip);
}

bool heeds_sign_of_zero(const LoneOperator& lone) {
  return lone.definition().has_special_value_table || lone.accuracy().is_conversion;
}

Tensor input_with_zeros_for(LoneOperator lone, const Tensor& result) {
  const Tensor ours = lone.inputs.front();
  const Tensor input = ours.copy();
  fill_with(input,
            [&](Index i) { return (number_at(ours, i) == 0 ? -1 : 1) * number_at(ours, i); });
  lone.inputs.front().data = input.data;
  const Tensor other = lone.run().front();
  const auto bits = [](const Tensor& of, Index i) {
    return bits_at(of.data.data(), of.type.dtype, i);
  };
  for (Index i : range(input.type.shape.count())) {
    if (bits(result, i) != bits(other, i)) store_number(input, i, number_at(ours, i));
  }
  return input;
}

}  // namespace tosaref
