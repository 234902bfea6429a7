#include <algorithm>
#include <cfenv>

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

TensorType pair_type() { return {Int32, {2}}; }

TestCase scenario(const std::string& name) {
  std::vector<Recipe> recipes;
  add_scenario_recipes(recipes);
  return std::ranges::find(recipes, name, &Recipe::name)->with_seed(1);
}

TEST_CASE("model: nodes run in dependency order, whatever the file's") {
  RegionBuilder main;
  const ValueId x = main.input(pair_type());
  const ValueId twice = main.add(Op::ADD, {x, x}, pair_type());
  main.output(main.add(Op::ADD, {twice, x}, pair_type()));
  std::ranges::reverse(main.region.nodes);
  CHECK(Exactly(run(graph_of(main), {list(Int32, {1, 2})})[0]) == are({3, 6}));
}

TEST_CASE("model: a constant shape_t without entries, which has no memory, can be an output") {
  RegionBuilder main;
  main.output(main.shape({}));
  Graph graph = graph_of(main);
  graph.version = draft_version;
  CHECK(run(parse_graph(serialize_graph(graph)), {})[0].type == TensorType{Size, {0}});
}

TEST_CASE("model: all broken rules are reported together, and an error outranks the rest") {
  RegionBuilder main;
  const ValueId x = main.input(pair_type());
  main.add(Op::MUL, {x, x, main.constant(scalar(Int8, 64))}, pair_type());
  main.add(Op::REVERSE, {x}, pair_type(), {.axis = 1});
  main.add(Op::UNKNOWN, {x}, pair_type());
  const auto build = [&] { return Model(graph_of(main)); };
  CHECK(rules_broken_by(build) ==
        "MUL.shift_in_range REVERSE.axis_in_range graph.operator_supported");
  CHECK(verdict_of(attempt(build)) == Verdict::error);
}

TEST_CASE("model: an operator that nothing uses still has to be predictable") {
  RegionBuilder main;
  const ValueId x = main.input(pair_type());
  main.add(Op::ADD, {x, x}, pair_type());
  main.output(main.add(Op::IDENTITY, {x}, pair_type()));
  CHECK(rules_broken_by([&] {
          run(graph_of(main), {list(Int32, {0, 1 << 30})});
        }) == "ADD.no_overflow");
}

TEST_CASE("model: any tensor can be an output, even inside a chain") {
  RegionBuilder main;
  const ValueId x = main.input(pair_type());
  const ValueId twice = main.add(Op::ADD, {x, x}, pair_type());
  main.region.values[twice].name = "twice";
  main.output(main.add(Op::ADD, {twice, twice}, pair_type()), "y");
  const auto outputs =
      run(graph_of(main), {list(Int32, {1, 2})}, {.outputs = {"y", "twice", "input-0"}});
  CHECK(Exactly(outputs[0]) == are({4, 8}));
  CHECK(Exactly(outputs[1]) == are({2, 4}));
  CHECK(Exactly(outputs[2]) == are({1, 2}));
  CHECK(rules_broken_by([&] { return Model(graph_of(main), {.outputs = {"z"}}); }) ==
        "run.output_name");
}

TEST_CASE("model: a constant that is also an input takes the input's value, and its rules then") {
  RegionBuilder main;
  const ValueId shift = main.constant(scalar(Int8, 0));
  main.region.inputs.push_back(shift);
  const ValueId x = main.constant(list(Int32, {4, 8}));
  main.output(main.add(Op::MUL, {x, x, shift}, pair_type()));
  // It still counts as a compile-time constant, as a lazy test needs.
  Session session{Model(graph_of(main), {.offered = pro_int})};
  CHECK(Exactly(session.run({{scalar(Int8, 1)}})[0]) == are({8, 32}));
  CHECK(Exactly(session.run({{scalar(Int8, 2)}})[0]) == are({4, 16}));
  CHECK(rules_broken_by([&] { session.run({{scalar(Int8, -1)}}); }) == "MUL.shift_in_range");
}

TEST_CASE("model: memory is reused along a long chain") {
  RegionBuilder main;
  const TensorType type{Int8, {1000}};
  ValueId last = main.input(type);
  for (Index i = 0; i < 20'001; ++i) last = main.add(Op::REVERSE, {last}, type);
  main.output(last);
  const auto outputs =
      run(graph_of(main), {tensor_of(type, {1, 2})}, {.limits = {.memory_bytes = 8000}});
  CHECK(Exactly(outputs[0]) == Exactly(tensor_of(type, {2, 1})));
}

TEST_CASE("model: a device's profile limits the types of variables, in either encoding") {
  const auto breaches = [](DType dtype, Features offered) {
    RegionBuilder main;
    main.output(main.add(Op::IDENTITY, {main.variable("state", {dtype})}, {dtype}));
    return rules_broken_by([&] { return Model(graph_of(main), {.offered = offered}); });
  };
  CHECK(breaches(Int8, pro_int | ext_variable).empty());
  CHECK(breaches(Int8, pro_fp | ext_variable) == "variable.offered_by_device");
  CHECK(breaches(Int32, pro_int | ext_variable) == "variable.offered_by_device");
  CHECK(breaches(Int32, all_features).empty());
}

TEST_CASE("session: inputs are checked") {
  RegionBuilder main;
  main.output(main.input(pair_type()));
  CHECK(rules_broken_by([&] { run(graph_of(main)); }) == "run.inputs");
  CHECK(rules_broken_by([&] { run(graph_of(main), {list(Int16, {1, 2})}); }) == "run.inputs");
}

TEST_CASE("session: the caller's rounding mode changes nothing, and is restored") {
  const std::vector<Tensor> inputs{scalar(Fp32, 1), scalar(Fp32, 0x1p-30)};
  std::fesetround(FE_UPWARD);
  const Exactly sum = apply(Op::ADD, inputs, {Fp32, {1}});
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(sum == are({1}));
  CHECK(mode == FE_UPWARD);
}

TEST_CASE("session: a variable keeps its value between runs, in both encodings") {
  for (const char* name : {"variable_write_between_reads", "identity_between_reads"}) {
    const Model model(scenario(name).graph);
    const TensorType type = model.inputs()[0]->type;
    Session session(model);
    session.set_variable("state", tensor_of(type, {10}));
    for (const double before : {10, 13}) {
      const auto outputs = session.run({{tensor_of(type, {3})}});
      CHECK(Exactly(outputs[0]) == are(Numbers(6, before)));
      CHECK(Exactly(outputs[1]) == are(Numbers(6, before + 3)));
    }
    CHECK(Exactly(session.variable("state")) == are(Numbers(6, 16)));
  }
}

TEST_CASE("session: a loop's body shares a variable with the main region") {
  for (const char* name : {"variable_write_in_loop", "identity_in_loop"}) {
    const Model model(scenario(name).graph);
    const TensorType type = model.inputs()[1]->type;
    Session session(model);
    session.set_variable("state", tensor_of(type, {1}));
    CHECK(Exactly(session.run({{tensor_of({Fp32}, {0}), tensor_of(type, {2})}})[1]) ==
          are(Numbers(6, 11)));
  }
}

TEST_CASE("session: WHILE_LOOP has no hidden limit") {
  // 10,000 steps of one, then 3,334 of three.
  const TestCase test = scenario("while_loop_of_many_iterations");
  CHECK(Exactly(run(test.graph, test.inputs)[0]) == are({20002}));
}

TEST_CASE("session: a loop that swaps two tensors three times") {
  const TestCase test = scenario("while_loop_with_swap");
  const auto outputs = run(test.graph, test.inputs);
  CHECK(Exactly(outputs[1]) == Exactly(test.inputs[2]));
  CHECK(Exactly(outputs[2]) == Exactly(test.inputs[1]));
}

TEST_CASE("session: each branch may declare a variable, with an initial value of its own") {
  const TensorType type{Fp32, {1}};
  const auto branch = [&](const char* name, double initial) {
    RegionBuilder region(name);
    const ValueId state = region.variable("state", type, scalar(Fp32, initial).data);
    region.connect(Op::VARIABLE, {state}, {});
    region.output(region.add(Op::VARIABLE_READ, {state}, type));
    return region.region;
  };
  const auto choosing = [&](Index times) {
    RegionBuilder main;
    const ValueId condition = main.input({Bool, {1}});
    for (Index i = 0; i < times; ++i)
      main.output(
          main.add(Op::COND_IF, {condition}, type, {.then_graph = "yes", .else_graph = "no"}));
    return Graph{.regions = {main.region, branch("yes", 1), branch("no", 2)}};
  };
  CHECK(Exactly(run(choosing(1), {scalar(Bool, 1)})[0]) == are({1}));
  CHECK(Exactly(run(choosing(1), {scalar(Bool, 0)})[0]) == are({2}));
  CHECK(contains(rules_broken_by([&] { run(choosing(2), {scalar(Bool, 0)}); }), "declared_once"));
}

TEST_CASE("session: a variable that has a VARIABLE is not written before it") {
  RegionBuilder main;
  const ValueId state = main.variable("state", {Fp32, {1}});
  main.connect(Op::VARIABLE_WRITE, {main.constant(scalar(Fp32, 1))}, {state});
  main.connect(Op::VARIABLE, {state}, {});
  CHECK(rules_broken_by([&] { run(graph_of(main)); }) == "VARIABLE_WRITE.variable_declared");
}

}  // namespace
}  // namespace tosaref::testing
