#include "ops/common/accuracy.h"

#include <algorithm>
#include <cmath>

#include "ops/decode.h"
#include "quant/number_format.h"
#include "quant/ordering.h"

namespace tosaref {

Accuracy dot_product_accuracy(const Arguments& op, DType accumulator) {
  // An accumulator that is wider than the output makes each step count for less, and a narrower
  // one for more.
  const int spare_bits =
      format_of(accumulator).fraction_bits - format_of(op.output().dtype()).fraction_bits;
  Accuracy accuracy{Accuracy::dot_product};
  const double steps =
      std::ceil(std::ldexp(static_cast<double>(dot_product_length(op)), -spare_bits / 2));
  accuracy.set_ksb(static_cast<Index>(steps) + (op.definition.takes(Role::bias) ? 1 : 0));
  const DType input = op.inputs.front().dtype();
  if (input == DType::Fp32) accuracy.draft_slack = Accuracy::fp32_inputs;
  const Operand* weight = op.find_input(Role::weight);
  const int widest = std::max(bit_width(input), weight == nullptr ? 0 : bit_width(weight->dtype()));
  if (widest <= 8 && accumulator == DType::Fp32) accuracy.draft_slack = Accuracy::narrow_inputs;
  return accuracy;
}

Accuracy product_accuracy(const Arguments& op) {
  return dot_product_accuracy(op, product_of(op).accumulator);
}

Magnitudes::Magnitudes(const Call& op, Index count) : inputs_(op.inputs.begin(), op.inputs.end()) {
  for (Operand& input : std::span(inputs_).first(count)) {
    // A scaled operand has the accumulator's range. Its scale is in it, or in the next input.
    const Operand* next = &input + 1;
    const bool has_pair =
        &input != &inputs_.back() && next->value().declared_dtype() == DType::Fp8UE8M0;
    const DType dtype = input.value().declared_dtype();
    const DType scaled = op.attributes.acc_type == DType::Fp16 ? DType::Fp16 : DType::Fp32;
    const double least = format_of(has_pair || is_block_scaled(dtype) ? scaled : dtype).normal_min;
    const NumberReader read = number_reader(input.dtype());
    const Tensor copy = Tensor::allocate({DType::Fp64, input.shape()});
    for (Index i : range(input.count())) {
      const double floor = has_pair ? least / next->number(i / block_size) : least;
      copy.data.as<double>()[i] = std::max(std::fabs(read(input.bytes(), i)), floor);  // keeps NaN
    }
    input = {magnitudes_.emplace_back(Value{.type = copy.type, .data = copy.data}),
             copy.data.data()};
  }
}

void Magnitudes::run(const Call& op, Loops loops) const {
  Call call({op.definition, op.node, inputs_, op.outputs}, op.context);
  loops(call);
}

void Magnitudes::level_out(std::initializer_list<Index> inputs) const {
  double largest = 0;
  for (const Index input : inputs) {
    for (const double each : of(input)) {
      largest = apply_max_s(largest, each, NanMode::PROPAGATE);
    }
  }
  for (const Index input : inputs) std::ranges::fill(of(input), largest);
}

}  // namespace tosaref
