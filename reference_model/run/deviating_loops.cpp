#include "reference_model/run/deviating_loops.h"

#include "ops/factor.h"
#include "quant/flushing.h"

namespace tosaref {
namespace {

Index sum_on_datapath(const kernels::SumRecipe& recipe, Call& op) {
  const DotProducts& products = recipe.products;
  const DatapathSum& arithmetic = recipe.arithmetic;
  const Factor inputs(op, Role::data, Role::input_zero_point);
  const Factor weights(op, Role::weight, Role::weight_zero_point);
  const Operand* weight = op.find_input(Role::weight);
  const Operand* biases = op.find_input(Role::bias);
  const bool is_mean = products.operation == Operation::mean;
  const double output_zp = is_mean ? op.find_input(Role::output_zero_point)->number() : 0;

  Index overflowed = 0;
  std::vector<DotProducts::Tap> taps;
  for (Index row : range(products.rows)) {
    products.find_taps(row, taps);
    const Index inside = std::ssize(taps) - std::ranges::count(taps, DotProducts::in_padding,
                                                               &DotProducts::Tap::input);
    for (Index channel : range(products.channels)) {
      op.locate_offset(row * products.channels + channel);
      const auto term_at = [&](Index number) -> std::optional<DatapathSum::Term> {
        const DotProducts::Tap tap = taps[number / products.depth];
        const Index term = number % products.depth;
        const bool is_padding = tap.input == DotProducts::in_padding;
        if (is_padding && !arithmetic.path.multiplies_padding) return {};
        const Index input_at = products.input_at(tap, term, channel);
        const Index weight_at = products.weight_at(tap, term, channel);
        if (Trace::recording != nullptr) {
          if (!is_padding) std::ignore = op.inputs.front().number(input_at);
          if (weight != nullptr) std::ignore = weight->number(weight_at);
        }
        return DatapathSum::Term{is_padding ? 0 : inputs[input_at], weights[weight_at]};
      };
      const auto bias = biases == nullptr
                            ? std::nullopt
                            : std::optional(biases->number(channel % biases->count()));
      const auto [total, has_overflowed] = arithmetic.sum(recipe.plan, term_at, bias);
      arithmetic.store(
          op.output().bytes(), op.element,
          is_mean ? arithmetic.mean(total, inside, output_zp) : arithmetic.output(total, bias));
      overflowed += has_overflowed ? 1 : 0;
    }
  }
  return overflowed;
}

void run_flushing(const SumPath::Flush& flush, Call& op, Loops loops) {
  const auto tensor = [](const Operand& operand) {
    return Tensor::borrow(operand.type(), operand.bytes());
  };
  std::vector<Tensor> copies;
  std::vector<Operand> inputs(op.inputs.begin(), op.inputs.end());
  for (Operand& input : inputs) {
    if (flush.inputs && has_flushable_subnormal(tensor(input)))
      input = {input.value(), copies.emplace_back(flushed(tensor(input))).data.data()};
  }
  Call call({op.definition, op.node, inputs, op.outputs}, op.context);
  try {
    loops(call);
  } catch (const Failure&) {
    op.element = call.element;
    throw;
  }
  if (flush.output) flush_subnormals(tensor(op.output()));
}

}  // namespace

Index run_deviating(const Deviation& deviation, Call& op, Loops loops) {
  if (deviation.sums) return sum_on_datapath(*deviation.sums, op);
  deviation.replacement != nullptr ? deviation.replacement->run(op)
                                   : run_flushing(deviation.flush, op, loops);
  return 0;
}

}  // namespace tosaref
