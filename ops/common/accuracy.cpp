#include "ops/common/accuracy.h"

#include <algorithm>
#include <cmath>

#include "quant/number_format.h"
#include "quant/ordering.h"

namespace tosaref {

Accuracy dot_product_accuracy(const Arguments& op, Index length, DType accumulator, bool has_bias) {
  // An accumulator that is wider than the output makes each step count for less.
  const int spare_bits =
      format_of(accumulator).fraction_bits - format_of(op.output().dtype()).fraction_bits;
  Accuracy accuracy{Accuracy::dot_product};
  accuracy.set_ksb(divide_up(length, Index{1} << std::max(spare_bits, 0) / 2) + (has_bias ? 1 : 0));
  return accuracy;
}

Magnitudes::Magnitudes(const Call& op, Index count) : inputs_(op.inputs.begin(), op.inputs.end()) {
  for (Operand& input : std::span(inputs_).first(count)) {
    const double least = format_of(input.value().declared_dtype()).normal_min;
    const Buffer& copy = storage_.emplace_back(Buffer::allocate(input.type().size_in_bytes()));
    for (Index i : range(input.count())) {
      copy.as<double>()[i] = std::max(std::fabs(input.elements<double>()[i]), least);  // keeps NaN
    }
    input = {input.value(), copy.data()};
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
      largest = apply_max(largest, each, NanMode::propagate);
    }
  }
  for (const Index input : inputs) std::ranges::fill(of(input), largest);
}

}  // namespace tosaref
