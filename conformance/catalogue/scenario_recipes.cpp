#include "conformance/catalogue/draw.h"
#include "core/region_builder.h"
#include "core/text.h"

namespace tosaref {
namespace {

/// Reads and writes one fp32 variable, in either of the two ways that exporters write.
class State {
 public:
  State(RegionBuilder& region, bool uses_identity, Buffer initial = {})
      : region_(region),
        uses_identity_(uses_identity),
        id_(region.variable("state", type(), std::move(initial))) {}

  static TensorType type() { return {DType::Fp32, {2, 3}}; }

  ValueId read() {
    return region_.add(uses_identity_ ? Op::IDENTITY : Op::VARIABLE_READ, {id_}, type());
  }

  void add(ValueId addend) {
    const ValueId sum = region_.add(Op::ADD, {read(), addend}, type());
    region_.connect(uses_identity_ ? Op::IDENTITY : Op::VARIABLE_WRITE, {sum}, {id_});
  }

 private:
  RegionBuilder& region_;
  bool uses_identity_;
  ValueId id_;
};

/// Whole numbers, whose sums are exact.
Tensor small_numbers(const TensorType& type, Random& random) {
  Tensor tensor = Tensor::allocate(type);
  fill_with(tensor, [&](Index) { return random.between(-99, 99); });
  return tensor;
}

/// What is read before a write keeps the old value.
TestCase read_write_read(Random& random, bool uses_identity) {
  RegionBuilder main;
  State state(main, uses_identity, small_numbers(State::type(), random).data);
  main.output(state.read(), "result-0");
  state.add(main.input(State::type()));
  main.output(state.read(), "result-1");
  return {{.regions = {main.region}}, {small_numbers(State::type(), random)}};
}

/// A loop's body adds to a variable that the main region reads afterwards.
TestCase variable_in_loop(Random& random, bool uses_identity) {
  const std::vector<TensorType> types{{DType::Fp32}, State::type()};
  RegionBuilder body;
  body.region = adding_region("body", types, 1);
  State(body, uses_identity).add(body.region.inputs[1]);

  RegionBuilder main;
  State state(main, uses_identity, small_numbers(State::type(), random).data);
  const std::vector inputs{main.input(types[0]), main.input(types[1])};
  const std::vector outputs{main.declare(types[0]), main.declare(types[1])};
  main.connect(Op::WHILE_LOOP, inputs, outputs, {.cond_graph = "cond", .body_graph = "body"});
  main.output(outputs[0], "result-0");
  main.output(state.read(), "result-1");
  return {{.regions = {main.region, below_region("cond", types, 5), body.region}},
          {tensor_of(types[0], {0}), small_numbers(types[1], random)}};
}

/// Counts to `limit` by ones, and from half-way by threes.
TestCase branch_in_loop(double limit) {
  const TensorType counter{DType::Int32};
  RegionBuilder body("body");
  const ValueId count = body.input(counter);
  const ValueId half_way = body.constant(tensor_of(counter, {limit / 2}));
  const ValueId is_early = body.add(Op::GREATER, {half_way, count}, {DType::Bool});
  body.output(body.add(Op::COND_IF, {is_early, count}, counter,
                       {.then_graph = "slow", .else_graph = "fast"}));

  RegionBuilder main;
  const ValueId start = main.input(counter);
  main.output(
      main.add(Op::WHILE_LOOP, {start}, counter, {.cond_graph = "cond", .body_graph = "body"}),
      "result-0");
  return {{.regions = {main.region, below_region("cond", {counter}, limit), body.region,
                       adding_region("slow", {counter}, 1), adding_region("fast", {counter}, 3)}},
          {tensor_of(counter, {0})}};
}

/// A loop whose body only swaps its two tensors, which catches a result that is written in place.
TestCase swap_in_loop(Random& random) {
  const std::vector<TensorType> types{{DType::Int32}, {DType::Int8, {4}}, {DType::Int8, {4}}};
  Region body = adding_region("body", types, 1);
  std::swap(body.outputs[1], body.outputs[2]);

  RegionBuilder main;
  for (const TensorType& type : types) {
    main.input(type);
    main.output(main.declare(type), fmt::format("result-{}", main.region.outputs.size()));
  }
  main.connect(Op::WHILE_LOOP, main.region.inputs, main.region.outputs,
               {.cond_graph = "cond", .body_graph = "body"});
  return {
      {.regions = {main.region, below_region("cond", types, 3), body}},
      {tensor_of(types[0], {0}), small_numbers(types[1], random), small_numbers(types[2], random)}};
}

}  // namespace

void add_scenario_recipes(std::vector<Recipe>& recipes) {
  for (const bool uses_identity : {false, true}) {
    const Op op = uses_identity ? Op::IDENTITY : Op::VARIABLE_WRITE;
    const std::string prefix = lower_case(to_string(op));
    recipes.push_back({prefix + "_between_reads", op,
                       [=](Random& random) { return read_write_read(random, uses_identity); }});
    recipes.push_back({prefix + "_in_loop", op,
                       [=](Random& random) { return variable_in_loop(random, uses_identity); }});
  }
  recipes.push_back(
      {"while_loop_with_branch", Op::WHILE_LOOP, [](Random&) { return branch_in_loop(20); }});
  recipes.push_back({"while_loop_of_many_iterations", Op::WHILE_LOOP,
                     [](Random&) { return branch_in_loop(20000); }});
  recipes.push_back({"while_loop_with_swap", Op::WHILE_LOOP, swap_in_loop});
}

}  // namespace tosaref
