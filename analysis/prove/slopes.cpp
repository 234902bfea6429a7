#include "analysis/prove/slopes.h"

#include <numeric>

#include "analysis/element_sources.h"
#include "analysis/ranges/ranges.h"
#include "ops/decode.h"
#include "ops/factor.h"
#include "ops/node_operands.h"

namespace tosaref {
namespace {

/// One node's step back.
class Backwards {
 public:
  Backwards(const Arguments& op, Slopes& slopes, const Watchdog& watchdog)
      : op_(op),
        slopes_(slopes),
        result_(std::move(slopes[op.node.outputs.front()])),
        watchdog_(watchdog) {}

  void run() {
    const Operator& definition = op_.definition;
    if (definition.takes(Role::scale)) return;
    if (has_dot_products(definition) || definition.is(Family::window)) return through_sums();
    if (definition.is(Family::movement)) return through_movement();
    if (definition.is(Family::elementwise)) return through_elements();
    if (definition.is(Family::reduction) && !definition.gives(Role::index)) through_lines();
  }

 private:
  [[nodiscard]] std::vector<double>& slopes_of(Index input) const {
    std::vector<double>& slopes = slopes_[op_.node.inputs[input]];
    slopes.resize(op_.inputs[input].count());
    return slopes;
  }

  [[nodiscard]] bool is_fixed(Index input) const { return op_.inputs[input].value().has_data(); }

  void through_sums() {
    const DotProducts products = dot_products_of(op_);
    const Factor inputs(op_, Role::data, Role::input_zero_point);
    const Factor weights(op_, Role::weight, Role::weight_zero_point);
    std::vector<double>& by_input = slopes_of(0);
    std::vector<double>* by_weight =
        op_.definition.takes(Role::weight) && !is_fixed(1) ? &slopes_of(1) : nullptr;
    for (Index row : range(products.rows)) {
      const auto slopes = std::span(result_).subspan(row * products.channels, products.channels);
      if (std::ranges::count(slopes, 0) == products.channels) continue;
      watchdog_();
      for (const DotProducts::Tap tap : products.taps_of(row)) {
        for (Index channel : range(products.channels)) {
          for (Index term = 0; slopes[channel] != 0 && term < products.depth; ++term) {
            const Index input = products.input_at(tap, term, channel);
            const Index weight = products.weight_at(tap, term, channel);
            by_input[input] += slopes[channel] * weights[weight];
            if (by_weight != nullptr) (*by_weight)[weight] += slopes[channel] * inputs[input];
          }
        }
      }
    }
  }

  void through_movement() {
    std::vector<Tensor> labels;
    std::vector<double*> sources;
    for (Index i : range(std::ssize(op_.inputs))) {
      if (!is_moved(op_, i)) continue;
      const Tensor& label =
          labels.emplace_back(Tensor::allocate({DType::Int32, op_.inputs[i].shape()}));
      std::iota(label.data.as<std::int32_t>(),
                label.data.as<std::int32_t>() + op_.inputs[i].count(), sources.size());
      for (double& slope : slopes_of(i)) sources.push_back(&slope);
    }
    const Tensor moved = moved_labels(op_, labels);
    for (Index i : range(std::ssize(result_)))
      *sources[moved.data.as<std::int32_t>()[i]] += result_[i];
  }

  void through_lines() {
    std::vector<double>& slopes = slopes_of(0);
    for_each_position(op_.inputs.front().shape(), op_.output().shape(),
                      [&](Index input, Index output) { slopes[input] += result_[output]; });
  }

  /// For each element of the output, how it changes with that of an input.
  [[nodiscard]] std::vector<double> derivatives(Index input) const {
    const Shape& shape = op_.output().shape();
    const auto broadcast = [&](const Operand& operand) {
      std::vector<double> numbers(shape.count());
      for_each_position(shape, operand.shape(),
                        [&](Index i, Index own) { numbers[i] = operand.number(own); });
      return numbers;
    };
    std::vector<double> factors(shape.count(), 1);
    switch (op_.definition.operation) {
      case Operation::multiply:
        factors = broadcast(op_.inputs[1 - input]);
        // From a product of zeros, any step will do.
        for (double& factor : factors)
          factor = std::ldexp(factor == 0 ? 1 : factor, -static_cast<int>(op_.inputs[2].integer()));
        break;
      case Operation::rescale: {
        const Rescale rescale = rescale_of(op_);
        for (Index i : range(shape.count())) {
          const auto [multiplier, shift] = rescale.channels[i % rescale.channels.size()];
          factors[i] = std::ldexp(multiplier, -shift);
        }
        break;
      }
      case Operation::look_up: {
        const Operand& table = op_.inputs[1];
        std::ranges::fill(factors, table.number(table.count() - 1) < table.number(0) ? -1 : 1);
        break;
      }
      case Operation::negate: std::ranges::fill(factors, -1); break;
      case Operation::subtract: std::ranges::fill(factors, input == 0 ? 1 : -1); break;
      case Operation::absolute:
        factors = broadcast(op_.inputs[0]);
        for (double& factor : factors) factor = std::copysign(1, factor);
        break;
      default: break;
    }
    return factors;
  }

  void through_elements() {
    for (Index i : range(std::ssize(op_.inputs))) {
      if (argument_at(op_.definition.inputs, i, std::ssize(op_.inputs)).role != Role::data ||
          is_fixed(i))
        continue;
      const std::vector<double> factors = derivatives(i);
      std::vector<double>& slopes = slopes_of(i);
      for_each_position(op_.output().shape(), op_.inputs[i].shape(),
                        [&](Index output, Index input) {
                          if (result_[output] != 0)
                            slopes[input] += result_[output] * factors[output];
                        });
    }
  }

  const Arguments& op_;
  Slopes& slopes_;
  std::vector<double> result_;
  const Watchdog& watchdog_;
};

}  // namespace

void RecordedRun::add(const FinishedStep& step) {
  const NodeId id = order.emplace_back(step.nodes.front());
  const std::vector<ValueId>& inputs = step.region.nodes[id].inputs;
  const std::vector<Tensor> operands = step.tensors(inputs);
  for (Index i : range(std::ssize(inputs))) {
    const Value& value = step.region.values[inputs[i]];
    if (tensors.contains(inputs[i])) continue;
    tensors[inputs[i]] = value.has_data() && !value.is_variable ? operands[i] : operands[i].copy();
  }
}

void propagate_back(const Region& region, const RecordedRun& run, Slopes& slopes,
                    const Watchdog& watchdog) {
  for (auto id = run.order.rbegin(); id != run.order.rend(); ++id) {
    const Node& node = region.nodes[*id];
    if (node.outputs.empty() || slopes[node.outputs.front()].empty()) continue;
    watchdog();
    std::vector<Tensor> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) inputs.push_back(run.tensors.at(input));
    const NodeOperands operands(region, node, inputs);
    Backwards(operands.arguments(), slopes, watchdog).run();
  }
}

}  // namespace tosaref
