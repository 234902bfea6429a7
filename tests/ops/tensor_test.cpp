// Expected values are worked out from the specification's pseudocode.

#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

/// 1, 2, 3 and so on.
Tensor counting(DType dtype, Shape shape) {
  Tensor tensor = Tensor::allocate({dtype, std::move(shape)});
  fill_with(tensor, [](Index i) { return i + 1; });
  return tensor;
}

const Tensor& zero() {
  static const Tensor tensor = scalar(Int8, 0);
  return tensor;
}

TEST_CASE("AVG_POOL2D neither sums nor counts the padding") {
  const Attributes window{
      .kernel = {2, 2}, .stride = {1, 1}, .pad = {1, 0, 1, 0}, .acc_type = Int32};
  CHECK(apply(Op::AVG_POOL2D, {counting(Int8, {1, 2, 2, 1}), zero(), zero()}, {Int8, {1, 2, 2, 1}},
              window) == are({1, 2, 2, 3}));
  CHECK(apply(Op::AVG_POOL2D, {counting(Int8, {1, 2, 2, 1}), scalar(Int8, 5), scalar(Int8, -125)},
              {Int8, {1, 2, 2, 1}}, window) == are({-128, -128, -128, -128}));
}

TEST_CASE("AVG_POOL2D rounds each step to acc_type") {
  const auto mean = [](DType accumulator) {
    return apply(
        Op::AVG_POOL2D,
        {tensor_of({Fp16, {1, 1, 4, 1}}, {2048, 1, 1, 0}), scalar(Fp16, 0), scalar(Fp16, 0)},
        {Fp16, {1, 1, 1, 1}},
        {.kernel = {1, 4}, .stride = {1, 1}, .pad = {0, 0, 0, 0}, .acc_type = accumulator});
  };
  CHECK(mean(Fp16) == are({512}));
  CHECK(mean(Fp32) == are({512.5}));
}

TEST_CASE("MAX_POOL2D ignores the padding") {
  CHECK(
      apply(
          Op::MAX_POOL2D, {tensor_of({Fp32, {1, 1, 3, 1}}, {-inf, nan, -2})}, {Fp32, {1, 1, 3, 1}},
          {.kernel = {1, 2}, .stride = {1, 1}, .pad = {0, 0, 1, 0}, .nan_mode = NanMode::IGNORE}) ==
      are({-inf, -inf, -2}));
}

TEST_CASE("CONV2D with zero points, padding, stride and dilation") {
  // The input less its zero point is 0 1 2 3 4, and the weights less theirs are 2 3.
  CHECK(apply(Op::CONV2D,
              {counting(Int8, {1, 1, 5, 1}), counting(Int8, {1, 1, 2, 1}), scalar(Int32, 100),
               scalar(Int8, 1), scalar(Int8, -1)},
              {Int32, {1, 1, 3, 1}},
              {.stride = {1, 2}, .pad = {0, 0, 1, 1}, .dilation = {1, 2}, .acc_type = Int32}) ==
        are({103, 111, 106}));
}

TEST_CASE("CONV2D skips the padding, so an infinite weight there makes no NaN") {
  CHECK(apply(Op::CONV2D,
              {counting(Fp32, {1, 1, 1, 1}), tensor_of({Fp32, {1, 1, 2, 1}}, {inf, 3}),
               scalar(Fp32, 0), scalar(Fp32, 0), scalar(Fp32, 0)},
              {Fp32, {1, 1, 1, 1}},
              {.stride = {1, 1}, .pad = {0, 0, 1, 0}, .dilation = {1, 1}, .acc_type = Fp32}) ==
        are({3}));
}

TEST_CASE("CONV3D sums int16 in 48 bits") {
  CHECK(apply(Op::CONV3D,
              {tensor_of({Int16, {1, 2, 1, 1, 512}}, {-32768}),
               tensor_of({Int8, {1, 2, 1, 1, 512}}, {-128}), scalar(Int48, 1), scalar(Int16, 0),
               zero()},
              {Int48, {1, 1, 1, 1, 1}},
              {.stride = {1, 1, 1}, .pad = Shape(6), .dilation = {1, 1, 1}, .acc_type = Int48}) ==
        are({0x1p32 + 1}));
}

TEST_CASE("DEPTHWISE_CONV2D gives each channel its multiples side by side") {
  CHECK(apply(Op::DEPTHWISE_CONV2D,
              {tensor_of({Int8, {1, 1, 1, 2}}, {1, 10}), counting(Int4, {1, 1, 2, 2}),
               list(Int32, {0, 0, 0, 5}), zero(), scalar(Int4, 0)},
              {Int32, {1, 1, 1, 4}},
              {.stride = {1, 1}, .pad = Shape(4), .dilation = {1, 1}, .acc_type = Int32}) ==
        are({1, 2, 30, 45}));
}

TEST_CASE("TRANSPOSE_CONV2D spreads each pixel, and negative out_pad crops") {
  CHECK(apply(Op::TRANSPOSE_CONV2D,
              {tensor_of({Int8, {1, 1, 2, 1}}, {1, 10}), counting(Int8, {1, 1, 3, 1}),
               scalar(Int32, 0), zero(), zero()},
              {Int32, {1, 1, 5, 1}},
              {.stride = {1, 2}, .out_pad = {0, 0, -1, 1}, .acc_type = Int32}) ==
        are({2, 13, 20, 30, 0}));
}

TEST_CASE("MATMUL takes zero points for int8") {
  CHECK(apply(Op::MATMUL,
              {counting(Int8, {1, 2, 2}), counting(Int8, {1, 2, 2}), scalar(Int8, 1),
               scalar(Int8, 2)},
              {Int32, {1, 2, 2}}) == are({1, 2, 1, 6}));
}

TEST_CASE("ARGMAX takes the first of equals, and follows nan_mode") {
  const Tensor input = tensor_of({Fp32, {3, 3}}, {1, 5, 5, 1, nan, 9, nan, nan, nan});
  CHECK(apply(Op::ARGMAX, {input}, {Int32, {3}}, {.axis = 1, .nan_mode = NanMode::PROPAGATE}) ==
        are({1, 1, 0}));
  CHECK(apply(Op::ARGMAX, {input}, {Int32, {3}}, {.axis = 1, .nan_mode = NanMode::IGNORE}) ==
        are({1, 2, 0}));
}

TEST_CASE("FFT2D and RFFT2D of a shifted impulse") {
  const auto parts = [](Op op, Index width, const Attributes& attributes) {
    RegionBuilder main;
    std::vector inputs{main.constant(tensor_of({Fp32, {1, 1, 4}}, {0, 1, 0, 0}))};
    if (op == Op::FFT2D) inputs.push_back(main.constant(tensor_of({Fp32, {1, 1, 4}}, {0})));
    for (Index i = 0; i < 2; ++i) main.output(main.declare({Fp32, {1, 1, width}}));
    main.connect(op, inputs, main.region.outputs, attributes);
    Numbers all;
    for (const Tensor& part : run(graph_of(main))) {
      // cos(pi / 2) is not quite 0 in fp64.
      for (const double each : numbers_of(part)) all.push_back(std::fabs(each) < 1e-15 ? 0 : each);
    }
    return are(all);
  };
  CHECK(parts(Op::FFT2D, 4, {}) == are({1, 0, -1, 0, 0, -1, 0, 1}));
  CHECK(parts(Op::FFT2D, 4, {.inverse = true}) == are({1, 0, -1, 0, 0, 1, 0, -1}));
  CHECK(parts(Op::RFFT2D, 3, {}) == are({1, 0, -1, 0, -1, 0}));
}

TEST_CASE("reductions keep the axis with size 1") {
  const Attributes down{.axis = 0, .nan_mode = NanMode::PROPAGATE};
  const Attributes across{.axis = 1, .nan_mode = NanMode::PROPAGATE};
  CHECK(apply(Op::REDUCE_SUM, {counting(Int32, {2, 3})}, {Int32, {1, 3}}, down) == are({5, 7, 9}));
  CHECK(apply(Op::REDUCE_PRODUCT, {counting(Fp16, {2, 3})}, {Fp16, {2, 1}}, across) ==
        are({6, 120}));
  CHECK(apply(Op::REDUCE_MAX, {counting(Int8, {2, 3})}, {Int8, {2, 1}}, across) == are({3, 6}));
  CHECK(apply(Op::REDUCE_MIN, {counting(Bf16, {2, 3})}, {Bf16, {2, 1}}, across) == are({1, 4}));
  const Tensor truths = tensor_of({Bool, {3, 2}}, {0, 0, 0, 1, 1, 1});
  CHECK(apply(Op::REDUCE_ALL, {truths}, {Bool, {3, 1}}, across) == are({0, 0, 1}));
  CHECK(apply(Op::REDUCE_ANY, {truths}, {Bool, {3, 1}}, across) == are({0, 1, 1}));
}

TEST_CASE("REDUCE_SUM rounds fp16 at each step and bf16 once, and checks partial sums") {
  CHECK(apply(Op::REDUCE_SUM, {list(Fp16, {2048, 1, 1})}, {Fp16, {1}}) == are({2048}));
  CHECK(apply(Op::REDUCE_SUM, {list(Bf16, {256, 1, 1})}, {Bf16, {1}}) == are({258}));
  CHECK(rules_broken_by([] {
          apply(Op::REDUCE_SUM, {list(Int32, {2147483647, 1, -1})}, {Int32, {1}});
        }) == "REDUCE_SUM.no_overflow");
}

TEST_CASE("data layout operators") {
  const Tensor input = counting(Int16, {2, 3});
  CHECK(apply(Op::TRANSPOSE, {input}, {Int16, {3, 2}}, {.perms = {1, 0}}) ==
        are({1, 4, 2, 5, 3, 6}));
  CHECK(apply(Op::REVERSE, {input}, input.type, {.axis = 1}) == are({3, 2, 1, 6, 5, 4}));
  CHECK(apply(Op::RESHAPE, {input, shape_of({6})}, {Int16, {6}}) == are({1, 2, 3, 4, 5, 6}));
  CHECK(apply(Op::SLICE, {input, shape_of({0, 1}), shape_of({2, 2})}, {Int16, {2, 2}}) ==
        are({2, 3, 5, 6}));
  CHECK(apply(Op::TILE, {counting(Int16, {2, 1}), shape_of({2, 2})}, {Int16, {4, 2}}) ==
        are({1, 1, 2, 2, 1, 1, 2, 2}));
  CHECK(apply(Op::CONCAT, {input, counting(Int16, {2, 1})}, {Int16, {2, 4}}, {.axis = 1}) ==
        are({1, 2, 3, 1, 4, 5, 6, 2}));
  CHECK(apply(Op::PAD, {counting(Int16, {1, 2}), shape_of({1, 0, 0, 1}), scalar(Int16, 9)},
              {Int16, {2, 3}}) == are({9, 9, 9, 1, 2, 9}));
}

TEST_CASE("data movement keeps a NaN's bits") {
  RegionBuilder main;
  const Tensor bits = list(Int16, {-3, 0x7C01});
  const ValueId input = main.constant({{Fp16, {2}}, bits.data});
  main.output(main.add(Op::REVERSE, {input}, {Fp16, {2}}));
  CHECK(Exactly(Tensor{bits.type, run(graph_of(main)).front().data}) == are({0x7C01, -3}));
}

TEST_CASE("GATHER and SCATTER move rows") {
  const Tensor values = counting(Int8, {1, 3, 2});
  const Tensor indices = tensor_of({Int32, {1, 2}}, {2, 0});
  CHECK(apply(Op::GATHER, {values, indices}, {Int8, {1, 2, 2}}) == are({5, 6, 1, 2}));
  CHECK(apply(Op::SCATTER, {values, indices, tensor_of({Int8, {1, 2, 2}}, {7, 8, 9, 10})},
              values.type) == are({9, 10, 3, 4, 7, 8}));
}

TEST_CASE("RESIZE") {
  const auto resize = [](DType in, DType out, const Numbers& row, ResizeMode mode, Index n,
                         Index offset, Index width) {
    const Index border = width - 1 - (std::ssize(row) - 1) * n + offset;
    return apply(Op::RESIZE,
                 {tensor_of({in, {1, 1, std::ssize(row), 1}}, row), shape_of({1, 1, n, 1}),
                  shape_of({0, offset}), shape_of({0, border})},
                 {out, {1, 1, width, 1}}, {.mode = mode});
  };
  CHECK(resize(Int8, Int8, {1, 9}, ResizeMode::NEAREST, 2, -1, 5) == are({1, 1, 9, 9, 9}));
  // Integer results are not divided by the numerator.
  CHECK(resize(Int8, Int32, {1, 9}, ResizeMode::BILINEAR, 4, -1, 7) ==
        are({4, 4, 12, 20, 28, 36, 36}));
  CHECK(resize(Fp32, Fp32, {1, 9}, ResizeMode::BILINEAR, 4, 0, 5) == are({1, 3, 5, 7, 9}));
  // Each term is rounded to fp16 before the sum: 0.75 * 2047 becomes 1535, and 1535.5 goes to even.
  CHECK(resize(Fp16, Fp16, {2047, 2}, ResizeMode::BILINEAR, 4, 1, 1) == are({1536}));
  // The fraction is the remainder over n, and so is the same between any two pixels.
  const Numbers thirds = resize(Fp32, Fp32, {0, 0, 0, 1}, ResizeMode::BILINEAR, 3, 0, 9).numbers;
  CHECK(thirds[7] == 1.0F / 3);
  CHECK(thirds[8] == 2.0F / 3);
  // fp8 is rounded once. With its terms rounded first, 5.25 + 1.125 would become 6.
  CHECK(resize(Fp8E4M3, Fp8E4M3, {7, 4.5}, ResizeMode::BILINEAR, 4, 1, 1) == are({6.5}));
}

}  // namespace
}  // namespace tosaref::testing
