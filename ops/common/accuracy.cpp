#include "ops/common/accuracy.h"

#include <algorithm>
#include <cmath>

#include "ops/decode.h"
#include "quant/number_format.h"
#include "quant/ordering.h"

namespace tosaref {
namespace {

/// The deprecated operators take an input's scales as the next input. Null for any other.
const Operand* separate_scales(const Call& op, Index position) {
  const Index next = position + 1;
  const bool has_scales =
      next < std::ssize(op.inputs) && op.definition.inputs[next].role == Role::scale;
  return has_scales ? &op.inputs[next] : nullptr;
}

}  // namespace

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
  const DType accumulator = op.attributes.acc_type == DType::Fp16 ? DType::Fp16 : DType::Fp32;
  for (Index position : range(count)) {
    Operand& input = inputs_[position];
    const Operand* scales = separate_scales(op, position);
    // A scaled operand has the accumulator's range.
    const DType dtype = input.value().declared_dtype();
    const bool is_scaled = scales != nullptr || is_block_scaled(dtype);
    const double least = format_of(is_scaled ? accumulator : dtype).normal_min;
    const NumberReader read = number_reader(input.dtype());
    const Tensor copy = Tensor::allocate({DType::Fp64, input.shape()});
    for (Index i : range(input.count())) {
      const double floor = scales == nullptr ? least : least / scales->number(i / block_size);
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

void Magnitudes::level_out(Index count) const {
  double largest = 0;
  for (Index input : range(count)) {
    for (const double each : of(input)) {
      largest = apply_max_s(largest, each, NanMode::PROPAGATE);
    }
  }
  for (Index input : range(count)) std::ranges::fill(of(input), largest);
}

}  // namespace tosaref
