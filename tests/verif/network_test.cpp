// Our own criterion, for the results of several inexact operators.
#include "harness/test_folder.h"
#include "tests/support/testing.h"
#include "verif/graph_judge.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;

enum class Fault { none, no_bias, other_padding };

Tensor random_tensor(const TensorType& type, double most, Random& random) {
  const Tensor tensor = Tensor::allocate(type);
  fill_with(tensor, [&](Index) { return random.uniform(-most, most); });
  return tensor;
}

/// Three convolutions, each with a TANH. The fault is in the second.
Trial convolutions(DType dtype, Fault fault = Fault::none) {
  Random random(1);
  const TensorType image{dtype, {1, 6, 6, 8}};
  RegionBuilder main;
  const ValueId zero = main.constant(scalar(dtype, 0));
  ValueId value = main.input(image);
  for (Index layer : range(3)) {
    const Fault own = layer == 1 ? fault : Fault::none;
    const ValueId weight = main.constant(random_tensor({dtype, {8, 3, 3, 8}}, 0.25, random));
    const ValueId bias =
        main.constant(random_tensor({dtype, {8}}, own == Fault::no_bias ? 0 : 0.5, random));
    const Shape pad = own == Fault::other_padding ? Shape{0, 2, 1, 1} : Shape{1, 1, 1, 1};
    value = main.add(CONV2D, {value, weight, bias, zero, zero}, image,
                     {.stride = {1, 1}, .pad = pad, .dilation = {1, 1}, .acc_type = Fp32});
    value = main.add(TANH, {value}, image);
  }
  main.output(value, "y");
  return {.graph = graph_of(main), .inputs = {random_tensor(image, 1, random)}};
}

TEST_CASE_FIXTURE(Folder,
                  "network: an fp64 run passes, and a dropped bias or a wrong padding fails") {
  for (const DType dtype : {Fp32, Fp16, Bf16}) {
    INFO(to_string(dtype));
    const Trial trial = convolutions(dtype);
    write_test(path / "t", {trial.graph, trial.inputs}, {});
    const std::string conform = "tosaref conform t --sut 'cp device/* {output_dir} # {desc}'";
    const auto check = [&](const Tensor& result, int exit_code) {
      write("device/y.npy", tensor_of({dtype, result.type.shape}, numbers_of(result)));
      const Outcome outcome = run(conform);
      CHECK_MESSAGE(
          (outcome.exit_code == exit_code && contains(outcome.text, "tosaref's own criterion")),
          outcome.text);
      CHECK(run("tosaref diff t/desc.json device").exit_code == exit_code);
    };
    check(testing::run(trial.graph, trial.inputs, {.precise = true}).front(), 0);
    CHECK(run(conform + " --bit_exact").exit_code == 1);
    for (const Fault fault : {Fault::no_bias, Fault::other_padding})
      check(testing::run(convolutions(dtype, fault).graph, trial.inputs).front(), 1);
  }
}

/// Judges a result of what `finish` makes of EXP(x).
bool passes_after_exp(const Numbers& logarithms,
                      const std::function<ValueId(RegionBuilder&, ValueId)>& finish,
                      const Numbers& result) {
  RegionBuilder main;
  const Tensor input = list(Fp32, logarithms);
  main.output(finish(main, main.add(EXP, {main.input(input.type)}, input.type)));
  GraphJudge judge({.graph = graph_of(main), .inputs = {input}});
  CHECK(judge.is_estimated(0));
  return judge.judge({tensor_of(judge.ours().front().type, result)}, 0).passes();
}

TEST_CASE("network: an integer behind floats may differ only where the tolerance can tip it") {
  const auto argmax = [](RegionBuilder& main, ValueId x) {
    return main.add(
        RESHAPE,
        {main.add(ARGMAX, {x}, {Int32}, {.nan_mode = NanMode::PROPAGATE}), main.shape({1})},
        {Int32, {1}});
  };
  const Numbers two_at_the_top{1, 0.5, 1 + 0x1p-23, 0.999};
  CHECK((passes_after_exp(two_at_the_top, argmax, {0}) &&
         passes_after_exp(two_at_the_top, argmax, {2})));
  CHECK((!passes_after_exp(two_at_the_top, argmax, {1}) &&
         !passes_after_exp(two_at_the_top, argmax, {3})));

  const Numbers one_at_a_half{std::log(2.5), std::log(2.49)};
  const auto cast = [](RegionBuilder& main, ValueId x) { return main.add(CAST, {x}, {Int8, {2}}); };
  CHECK((passes_after_exp(one_at_a_half, cast, {2, 2}) &&
         passes_after_exp(one_at_a_half, cast, {3, 2})));
  CHECK((!passes_after_exp(one_at_a_half, cast, {4, 2}) &&
         !passes_after_exp(one_at_a_half, cast, {2, 3})));

  const auto select = [](RegionBuilder& main, ValueId x) {
    const ValueId half = main.constant(scalar(Fp32, 2.5));
    return main.add(SELECT,
                    {main.add(GREATER, {x, half}, {Bool, {2}}), main.constant(scalar(Fp32, 9)), x},
                    {Fp32, {2}});
  };
  CHECK((passes_after_exp(one_at_a_half, select, {9, 2.49}) &&
         passes_after_exp(one_at_a_half, select, {2.5, 2.49})));
  CHECK((!passes_after_exp(one_at_a_half, select, {9, 9}) &&
         !passes_after_exp(one_at_a_half, select, {5, 2.49})));
}

TEST_CASE("network: an integer graph is exact, but for the halves of INEXACT_ROUND") {
  const auto passes = [](Rounding rounding, const Numbers& result) {
    RegionBuilder main;
    const TensorType type{Int32, {2}};
    const ValueId zero = main.constant(scalar(Int32, 0));
    const ValueId half = main.add(RESCALE,
                                  {main.input(type), main.constant(scalar(Int32, 0x1p30)),
                                   main.constant(scalar(Int8, 31)), zero, zero},
                                  type, {.scale32 = true, .rounding_mode = rounding});
    main.output(main.add(ADD, {half, main.constant(scalar(Int32, 10))}, type));
    return GraphJudge({.graph = graph_of(main), .inputs = {list(Int32, {5, 6})}})
        .judge({list(Int32, result)}, 0)
        .passes();
  };
  CHECK((passes(Rounding::SINGLE_ROUND, {13, 13}) && !passes(Rounding::SINGLE_ROUND, {12, 13})));
  CHECK((passes(Rounding::INEXACT_ROUND, {13, 13}) && passes(Rounding::INEXACT_ROUND, {12, 13})));
  CHECK(!passes(Rounding::INEXACT_ROUND, {13, 12}));
}

TEST_CASE("network: a subnormal between two operators may be flushed") {
  RegionBuilder main;
  const TensorType type{Fp16, {2}};
  const ValueId shift = main.constant(scalar(Int8, 0));
  const ValueId small =
      main.add(MUL, {main.input(type), main.constant(scalar(Fp16, 0x1p-10)), shift}, type);
  main.output(main.add(MUL, {small, main.constant(scalar(Fp16, 0x1p15)), shift}, type));
  GraphJudge judge({.graph = graph_of(main), .inputs = {list(Fp16, {0x1p-5, 0x1p-3})}});
  CHECK(judge.judge({list(Fp16, {0, 4})}, 0).passes());
  CHECK(!judge.judge({list(Fp16, {0, 3})}, 0).passes());
}

TEST_CASE("network: a zero from a maximum has either sign, also for the operator after it") {
  const auto passes = [](Op first, Op second, DType dtype, const Numbers& result) {
    RegionBuilder main;
    const Tensor input = list(Fp16, {0, 0, 2});
    const ValueId x = main.input(input.type);
    const ValueId middle = first == MAXIMUM
                               ? main.add(first, {x, x}, input.type, {.nan_mode = NanMode::IGNORE})
                               : main.add(first, {x}, input.type);
    main.output(main.add(second, {middle}, {dtype, {3}}));
    return GraphJudge({.graph = graph_of(main), .inputs = {input}})
        .judge({list(dtype, result)}, 0)
        .passes();
  };
  CHECK(passes(MAXIMUM, CAST, Fp8E5M2, {-0.0, 0, 2}));
  CHECK(!passes(MAXIMUM, CAST, Fp8E5M2, {-0.0, 0, -2}));
  CHECK(passes(MAXIMUM, RECIPROCAL, Fp16, {INFINITY, -INFINITY, 0.5}));
  CHECK(!passes(MAXIMUM, RECIPROCAL, Fp16, {INFINITY, 0, 0.5}));
  CHECK(passes(ABS, CAST, Fp8E5M2, {0, 0, 2}));
  CHECK(!passes(ABS, CAST, Fp8E5M2, {-0.0, 0, 2}));
}

TEST_CASE("network: a zero's sign is fixed again by ABS, or by the device's own result") {
  const Tensor input = list(Fp32, {0, 2});
  const auto judge_for = [&](bool has_abs) {
    RegionBuilder main;
    const ValueId x = main.input(input.type);
    const ValueId most = main.add(MAXIMUM, {x, x}, input.type, {.nan_mode = NanMode::IGNORE});
    main.output(most);
    main.output(
        main.add(RECIPROCAL, {has_abs ? main.add(ABS, {most}, input.type) : most}, input.type));
    return GraphJudge({.graph = graph_of(main), .inputs = {input}});
  };
  const Tensor negative_zero = list(Fp32, {-0.0, 2});
  const Tensor its_reciprocal = list(Fp32, {-INFINITY, 0.5});
  CHECK(judge_for(false).judge({negative_zero, its_reciprocal}, 1).passes());
  CHECK(!judge_for(false).judge({input, its_reciprocal}, 1).passes());
  CHECK(!judge_for(true).judge({negative_zero, its_reciprocal}, 1).passes());
}

/// A graph that starts with a product of two random matrices, [16, 32] by [32, 32].
struct AfterProduct {
  explicit AfterProduct(DType dtype, double first_row = 1) : type{dtype, {1, 16, 32}} {
    Random random(1);
    input = random_tensor(type, 1, random);
    for (Index i : range(32)) store_number(input, i, first_row * number_at(input, i));
    const ValueId zero = main.constant(scalar(dtype, 0));
    product = main.add(MATMUL,
                       {main.input(type),
                        main.constant(random_tensor({dtype, {1, 32, 32}}, 1, random)), zero, zero},
                       type);
  }

  ValueId with(Op op, const Numbers& row, ValueId value, DType result) {
    return main.add(op, {value, main.constant(tensor_of({type.dtype, {1, 1, 32}}, row))},
                    {result, type.shape}, {.nan_mode = NanMode::PROPAGATE});
  }

  /// Judges change(our element, offset) as the last output. Any others are ours.
  bool passes(const std::function<double(double, Index)>& change) const {
    GraphJudge judge({.graph = graph_of(main), .inputs = {input}});
    std::vector<Tensor> results = judge.ours();
    results.back() = results.back().copy();
    fill_with(results.back(), [&](Index i) { return change(number_at(results.back(), i), i); });
    return judge.judge(results, std::ssize(results) - 1).passes();
  }

  TensorType type;
  Tensor input;
  RegionBuilder main;
  ValueId product;
};

TEST_CASE("network: a large mask or a large row excuses no other element") {
  AfterProduct masked(Fp32);
  masked.main.output(masked.with(ADD, {0, -1e9, -1e9, -1e9}, masked.product, Fp32));
  CHECK(masked.passes([](double x, Index i) { return i % 4 == 0 ? x * (1 + 0x1p-23) : x; }));
  CHECK(!masked.passes([](double x, Index i) { return i % 4 == 0 ? x + 0.01 : x; }));

  AfterProduct uneven(Fp16, 1000);
  uneven.main.output(uneven.with(ADD, {0.5}, uneven.product, Fp16));
  CHECK(!uneven.passes([](double x, Index i) { return i < 32 ? x : x - 0.5; }));
}

TEST_CASE("network: a value that is clamped cannot tip a comparison") {
  AfterProduct graph(Fp32);
  graph.main.output(graph.with(GREATER, {0}, graph.with(MAXIMUM, {0}, graph.product, Fp32), Bool));
  bool is_first = true;
  CHECK(!graph.passes(
      [&](double x, Index) { return x == 0 && std::exchange(is_first, false) ? 1 : x; }));
}

TEST_CASE("network: a result may be exact for the device's own earlier one") {
  AfterProduct graph(Fp16);
  graph.main.output(graph.product);
  graph.main.output(graph.main.add(
      NEGATE,
      {graph.product, graph.main.constant(scalar(Fp16, 0)), graph.main.constant(scalar(Fp16, 0))},
      graph.type));
  GraphJudge judge({.graph = graph_of(graph.main), .inputs = {graph.input}});
  // The bound is 64 units of about 8 * 2^-11.
  Numbers product = numbers_of(judge.ours()[0]);
  product[0] += 0.125;
  const Tensor first = tensor_of(graph.type, product);
  for (double& each : product) each = -each;
  for (Index result : range(2))
    CHECK(judge.judge({first, tensor_of(graph.type, product)}, result).passes());
}

TEST_CASE("network: any of many equal winners of ARGMAX is legal") {
  const auto argmax = [](RegionBuilder& main, ValueId x) {
    return main.add(ARGMAX, {x}, {Int32}, {.nan_mode = NanMode::PROPAGATE});
  };
  CHECK(passes_after_exp(Numbers(200, 1), argmax, {150}));
}

}  // namespace
}  // namespace tosaref::testing
