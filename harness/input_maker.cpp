#include "harness/input_maker.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ops/node.h"
#include "ops/node_operands.h"
#include "quant/number_format.h"
#include "quant/special_values.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

using Demand = InputMaker::Demand;

constexpr Rule rank_is_known{
    Verdict::not_run, "inputs.rank",
    "inputs of a known rank. Give files for them, or shapes to tosaref infer-shapes"};

struct Bounds {
  double least;
  double most;
};

/// Each is tried on the integers of 32 bits or more, and then each on all inputs.
constexpr auto narrower_bounds = std::to_array<Bounds>(
    {{-30000, 30000}, {-100, 100}, {0, 100}, {-8, 8}, {0, 8}, {0, 1}, {1, 1}, {0, 0}});
constexpr Index narrowings = 2 * std::ssize(narrower_bounds) + 1;

Model with_sizes(const Model& model, Index dynamic_size) {
  InputShapes shapes;
  for (const Value* input : model.inputs()) {
    if (input->is_unranked) fail(rank_is_known, "{} has none", quote(input->name));
    if (input->is_dynamic())
      std::ranges::replace(shapes[input->name] = input->type.shape, -1, dynamic_size);
  }
  Graph graph = model.graph();
  set_input_shapes(graph, shapes);
  const Options& given = model.options();
  Options options{.level = given.level,
                  .offered = given.offered,
                  .limits = given.limits,
                  .plugin = given.plugin,
                  .threads = given.threads};
  if (options.limits.iterations == 0) options.limits.iterations = 100'000;
  return Model(std::move(graph), options);
}

/// Follows each argument's legal values back through the operators that keep values.
class Demands {
 public:
  explicit Demands(const Model& model) {
    for (const Region& region : model.graph().regions) {
      for (const Node& node : region.nodes) add(model, region, node);
    }
    while (!changed_.empty()) {
      const Value* value = changed_.back();
      changed_.pop_back();
      const auto [first, end] = sources_.equal_range(value);
      for (auto each = first; each != end; ++each) tighten(each->second, by_value[value]);
    }
  }

  std::map<const Value*, Demand> by_value;

 private:
  void add(const Model& model, const Region& region, const Node& node) {
    const Operator& definition = *find_operator(node.op);
    const NodeOperands operands = NodeOperands::with_constants(region, node);
    const Arguments op = operands.arguments();
    const std::span inputs = op.inputs;
    const Operand* row_count = op.find_input(Role::row_count);
    const bool keeps_values = definition.is(Family::movement) || definition.is(Family::indexed) ||
                              definition.is(Operation::copy) || definition.is(Operation::cast) ||
                              definition.takes(Role::condition);
    for (Index i : range(std::ssize(inputs))) {
      const Argument& argument = argument_at(definition.inputs, i, std::ssize(inputs));
      const Value* value = &inputs[i].value();
      Demand demand{
          .is_distinct = argument.role == Role::target_index,
          .steers_loop = definition.is(Operation::loop) && value->type.shape.count() == 1};
      if (argument.legal != nullptr && (row_count == nullptr || row_count->is_known()))
        demand.legal = argument.legal->values(op, inputs[i]);
      if (argument.role == Role::row_count) demand.legal = {1, 1};
      tighten(value, demand);
      if (keeps_values && argument.role == Role::data && op.outputs.size() == 1 &&
          !definition.is(Family::control))
        sources_.emplace(&op.output().value(), value);
    }
    for (const std::string_view name : regions_run_by(node)) {
      const Region& subgraph = *model.find_region(name);
      auto input = inputs.end() - std::ssize(subgraph.inputs);
      for (const Value* parameter : values_of(subgraph, subgraph.inputs))
        sources_.emplace(parameter, &input++->value());
    }
  }

  void tighten(const Value* value, Demand more) {
    Demand& own = by_value[value];
    const auto fields = [](const Demand& each) {
      return std::tuple(each.legal.least, each.legal.most, each.legal.allows_zero,
                        each.legal.allows_nan, each.is_distinct, each.steers_loop);
    };
    const auto before = fields(own);
    own = {{std::max(own.legal.least, more.legal.least), std::min(own.legal.most, more.legal.most),
            own.legal.allows_zero && more.legal.allows_zero,
            own.legal.allows_nan && more.legal.allows_nan},
           own.is_distinct || more.is_distinct,
           own.steers_loop || more.steers_loop};
    if (fields(own) != before) changed_.push_back(value);
  }

  std::multimap<const Value*, const Value*> sources_;
  std::vector<const Value*> changed_;
};

/// As much of `wanted` as is legal, or else the nearest legal value.
Bounds within(const Bounds& legal, const Bounds& wanted) {
  const auto clipped = [&](double value) {
    return std::max(legal.least, std::min(value, legal.most));
  };
  return {clipped(wanted.least), clipped(wanted.most)};
}

Bounds legal_bounds(DType dtype, const Demand& demand) {
  Bounds bounds{demand.legal.least, demand.legal.most};
  if (is_floating_point(dtype)) return bounds;
  const NumberFormat format = format_of(dtype);
  return within({format.lowest, std::min(format.highest, std::nextafter(0x1p63, 0))}, bounds);
}

Tensor uniform_tensor(const TensorType& type, const Demand& demand, Bounds bounds, Random& random) {
  const Tensor tensor = Tensor::allocate(type);
  if (is_floating_point(type.dtype)) {
    fill_with(tensor, [&](Index) { return random.uniform(bounds.least, bounds.most); });
    return tensor;
  }
  const auto least = static_cast<Index>(bounds.least);
  const auto most = static_cast<Index>(bounds.most);
  const Index row = type.shape.empty() ? 1 : type.shape.back();
  Shape order;
  fill_with(tensor, [&](Index i) {
    if (demand.is_distinct && bounds.most - bounds.least < 0x1p24) {
      if (i % row == 0) order = random.permutation(most - least + 1);
      return least + order[i % row % order.rank()];
    }
    const Index value = random.between(least, most);
    return value == 0 && !demand.legal.allows_zero ? (most > 0 ? most : -1) : value;
  });
  return tensor;
}

}  // namespace

InputMaker::InputMaker(const Model& model, std::uint64_t seed, Index dynamic_size)
    : model_(with_sizes(model, dynamic_size)), session_(model_), random_(seed) {
  Demands demands(model_);
  for (const Value* input : model_.inputs()) demands_.push_back(demands.by_value[input]);
  session_.allow_unwritten_reads([](const Value& /*variable*/) {});
}

std::vector<Tensor> InputMaker::drawn(Index narrowing) {
  std::vector<Tensor> inputs;
  for (const Value* input : model_.inputs()) {
    const DType dtype = input->type.dtype;
    const Demand& demand = demands_[inputs.size()];
    const bool narrows_all = narrowing > std::ssize(narrower_bounds);
    Bounds bounds = legal_bounds(dtype, demand);
    if (is_floating_point(dtype)) {
      bounds =
          within(bounds, narrows_all || dtype == DType::Fp8UE8M0 ? Bounds{0.25, 1} : Bounds{-1, 1});
    } else if (demand.steers_loop && !narrows_all) {
      bounds = within(bounds, {0, 8});
    } else if (narrowing > 0 &&
               (narrows_all || (bit_width(dtype) >= 32 && bounds.most - bounds.least > 0x1p30)) &&
               !demand.is_distinct) {
      bounds = within(bounds, narrower_bounds[(narrowing - 1) % narrower_bounds.size()]);
    }
    inputs.push_back(uniform_tensor(input->type, demand, bounds, random_));
  }
  return inputs;
}

std::vector<Tensor> InputMaker::random() {
  for (Index narrowing : range(narrowing_, demands_.empty() ? 0 : narrowings)) {
    std::vector<Tensor> inputs = drawn(narrowing);
    session_.reset_variables();
    if (!attempt([&] { session_.run(inputs); }).empty()) continue;
    narrowing_ = narrowing;
    return inputs;
  }
  return drawn(narrowing_);
}

std::vector<Tensor> InputMaker::extreme() {
  enum Kind { mixed, sparse, highest, lowest, zeros };
  const Index number = extremes_made_++;
  const auto kind = static_cast<Kind>(number <= zeros ? number : number % 2);
  std::vector<Tensor> inputs = drawn(narrowing_);
  for (Index input : range(std::ssize(inputs))) {
    const Tensor& tensor = inputs[input];
    const Demand& demand = demands_[input];
    if (demand.is_distinct || demand.steers_loop) continue;
    const DType dtype = value_type(tensor.type.dtype);
    const NumberFormat format = format_of(dtype);
    const Bounds legal = legal_bounds(dtype, demand);
    const std::vector<double> values = kind == highest  ? std::vector{format.highest}
                                       : kind == lowest ? std::vector{format.lowest}
                                       : kind == zeros  ? std::vector{0.0}
                                                        : special_values(dtype);
    fill_with(tensor, [&](Index i) {
      const double value = random_.pick(values);
      const bool is_legal = std::isnan(value) ? demand.legal.allows_nan && legal.least < legal.most
                                              : value != 0 || demand.legal.allows_zero;
      if (!is_legal || (kind == sparse && !random_.one_in(8))) return number_at(tensor, i);
      return std::isnan(value) ? value : within(legal, {value, value}).least;
    });
  }
  return inputs;
}

}  // namespace tosaref
