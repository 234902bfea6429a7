#include "conformance/catalogue/sketch.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

Session::Reference run_precisely(Op op, const std::vector<Tensor>& inputs, const TensorType& output,
                                 const Attributes& attributes = {}) {
  RegionBuilder main;
  for (const Tensor& input : inputs) main.input(input.type);
  main.output(main.add(op, main.region.inputs, output, attributes));
  return Session(Model(graph_of(main), {.precise = true})).run_with_bounds(inputs);
}

TEST_CASE("precise mode: floats are neither rounded nor narrowed") {
  const Tensor sum =
      run_precisely(Op::ADD, {scalar(Fp16, 2048), scalar(Fp16, 0.5)}, {Fp16, {1}}).outputs[0];
  CHECK(sum.type.dtype == Fp64);
  CHECK(Exactly(sum) == are({2048.5}));
  CHECK(Exactly(run_precisely(Op::CAST, {scalar(Fp32, 1000.25)}, {Fp8E4M3, {1}}).outputs[0]) ==
        are({1000.25}));
}

TEST_CASE("precise mode: a variable has the value and the bounds of its last write") {
  RegionBuilder main;
  const ValueId x = main.input({Fp32, {1}});
  const ValueId state = main.variable("state", main.type(x));
  main.connect(Op::EXP, {x}, {state});
  main.connect(Op::IDENTITY, {x}, {state});
  main.output(main.add(Op::ABS, {x}, main.type(x)));
  const auto [outputs, bounds] =
      Session(Model(graph_of(main), {.outputs = {"state"}, .precise = true}))
          .run_with_bounds(std::array{scalar(Fp32, 2)});
  CHECK(Exactly(outputs[0]) == are({2}));
  CHECK(Exactly(bounds[0]) == are({2}));
}

TEST_CASE("precise mode: a convolution's bounds are global unless local_bound is set") {
  const auto bounds = [](const Numbers& weights, bool is_local) {
    const Tensor zero = scalar(Fp32, 0);
    return Exactly(
        run_precisely(Op::CONV2D,
                      {tensor_of({Fp32, {1, 1, 2, 1}}, {1, -4}),
                       tensor_of({Fp32, {1, 1, 2, 1}}, weights), scalar(Fp32, -10), zero, zero},
                      {Fp32, {1, 1, 2, 1}},
                      {.stride = {1, 1},
                       .pad = {0, 0, 1, 0},
                       .dilation = {1, 1},
                       .acc_type = Fp32,
                       .local_bound = is_local})
            .bounds[0]);
  };
  CHECK(bounds({-2, 3}, true) == are({13, 24}));
  CHECK(bounds({-2, 3}, false) == are({22, 30}));  // the padding is still 0
  // A device may multiply the infinity by the padding.
  CHECK(bounds({inf, 3}, true) == are({nan, inf}));
}

TEST_CASE("precise mode: the gaps of a transposed convolution add nothing to its bounds") {
  const Tensor zero = scalar(Fp32, 0);
  CHECK(Exactly(run_precisely(
                    Op::TRANSPOSE_CONV2D,
                    {tensor_of({Fp32, {1, 1, 2, 1}}, {1, -4}),
                     tensor_of({Fp32, {1, 1, 2, 1}}, {2, 3}), scalar(Fp32, 1), zero, zero},
                    {Fp32, {1, 1, 4, 1}}, {.stride = {1, 2}, .out_pad = Shape(4), .acc_type = Fp32})
                    .bounds[0]) == are({9, 13, 9, 13}));
}

TEST_CASE("precise mode: another operator's attributes give an integer result no bounds") {
  const Tensor matrix = tensor_of({Int8, {1, 1, 1}}, {3});
  CHECK(Exactly(run_precisely(Op::MATMUL, {matrix, matrix, scalar(Int8, 0), scalar(Int8, 0)},
                              {Int32, {1, 1, 1}}, {.rounding_mode = Rounding::INEXACT_ROUND})
                    .bounds[0]) == are({9}));
}

TEST_CASE("precise mode: the lowest result of INEXACT_ROUND does not reach later operators") {
  RegionBuilder main;
  std::vector<ValueId> inputs;
  for (const Tensor& each : {scalar(Int32, 3), scalar(Int32, 1 << 30), scalar(Int8, 31),
                             scalar(Int32, 0), scalar(Int8, 0)}) {
    inputs.push_back(main.constant(each));
  }
  main.output(main.add(Op::RESCALE, inputs, {Int8, {1}},
                       {.scale32 = true, .rounding_mode = Rounding::INEXACT_ROUND}));
  main.output(main.add(Op::IDENTITY, main.region.outputs, {Int8, {1}}));
  const auto outputs =
      Session(Model(graph_of(main), {.precise = true})).run_with_bounds({}).outputs;
  CHECK(Exactly(outputs[0]) == are({1}));
  CHECK(Exactly(outputs[1]) == are({2}));
}

TEST_CASE("precise mode: a bound counts a zero as the smallest normal number") {
  CHECK(Exactly(run_precisely(Op::REDUCE_SUM, {list(Fp16, {0, -1})}, {Fp16, {1}}).bounds[0]) ==
        are({1 + 0x1p-14}));
}

TEST_CASE("precise mode: INEXACT_ROUND gives both ends of its range") {
  const auto [lowest, highest] =
      run_precisely(Op::RESCALE,
                    {list(Int32, {1, 2, 1000}), scalar(Int32, 1 << 30), scalar(Int8, 31),
                     scalar(Int32, 0), scalar(Int8, 0)},
                    {Int8, {3}}, {.scale32 = true, .rounding_mode = Rounding::INEXACT_ROUND});
  CHECK(Exactly(lowest[0]) == are({0, 1, 127}));
  CHECK(Exactly(highest[0]) == are({1, 1, 127}));
}

TEST_CASE("precise: a block's small values are not raised to their type's least normal number") {
  const Tensor a = tensor_of({DType::BlockFp4E2M1, {1, 1, 32}}, {6, 0.5, 0, -0.5});
  const Tensor zero = scalar(DType::Fp32, 0);
  const LoneOperator product(Op::MATMUL_T, {a, a, zero, zero}, {{DType::Fp32, {1, 1, 1}}}, {});
  CHECK(Exactly(product.run_precisely().bounds.front()) == are({8 * 36.5}));
}

TEST_CASE("precise mode: the bounds of REDUCE_PRODUCT leave out the factors below 1") {
  const Tensor factors = tensor_of({Fp16, {2, 3}}, {-3, 0.5, 4, 1, nan, 0});
  CHECK(Exactly(
            run_precisely(Op::REDUCE_PRODUCT, {factors}, {Fp16, {2, 1}}, {.axis = 1}).bounds[0]) ==
        are({12, nan}));
}

}  // namespace
}  // namespace tosaref::testing
