// The 1.1 draft's operators and rows. Expected values are worked out from its pseudocode.

#include <ranges>

#include "conformance/catalogue/sketch.h"
#include "core/planes.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

/// Every value type has these.
const Numbers& few_values() {
  static const Numbers values{1, -0.5, 1.5, 0};
  return values;
}

/// Both lists repeat.
Tensor in_blocks(DType dtype, const Shape& shape, const Numbers& values, const Numbers& scales) {
  const TensorType type{dtype, shape};
  return join_planes({tensor_of(value_plane(type), values), tensor_of(scale_plane(type), scales)});
}

void check_blocks(LoneOperator sketch, const Numbers& values, const Numbers& scales) {
  INFO(to_string(sketch.op), " on ", to_string(sketch.dtype()));
  sketch.options.engine = Engine::check;
  const Planes planes = split_planes(sketch.run().front());
  CHECK(Exactly(planes.values) == Exactly(tensor_of(planes.values.type, values)));
  CHECK(Exactly(planes.scales) == are(scales));
}

Shape entries(Op op, const std::vector<Tensor>& inputs, Index length,
              const Attributes& attributes = {}) {
  const Numbers numbers = apply(op, inputs, {Size, {length}}, attributes).numbers;
  return {numbers.begin(), numbers.end()};
}

Index long_result(Op op, const Shape& operands, std::vector<Tensor> rest = {}) {
  for (const Index each : std::views::reverse(operands))
    rest.insert(rest.begin(), {{Int64, {1}}, shape_of({each}).data});
  return *LoneOperator(op, rest, {{Int64, {1}}}, {.nan_mode = NanMode::PROPAGATE})
              .run()
              .front()
              .data.as<Index>();
}

TEST_CASE("draft: data movement takes each block's scale along, and rounds nothing") {
  const Numbers& values = few_values();
  for (const DType dtype : block_scaled_types) {
    const Tensor x = in_blocks(dtype, {2, 2, 64}, values, {1, 2, 4, 8, 16, 32, 64, nan});
    check_blocks({Op::IDENTITY, {x}, {x.type}, {}}, values, {1, 2, 4, 8, 16, 32, 64, nan});
    check_blocks({Op::REVERSE, {x}, {x.type}, {.axis = 1}}, values, {4, 8, 1, 2, 64, nan, 16, 32});
    check_blocks({Op::REVERSE, {x}, {x.type}, {.axis = 2}}, {0, 1.5, -0.5, 1},
                 {2, 1, 8, 4, 32, 16, nan, 64});
    check_blocks({Op::TRANSPOSE, {x}, {x.type}, {.perms = {1, 0, 2}}}, values,
                 {1, 2, 16, 32, 4, 8, 64, nan});
    check_blocks(
        {Op::SLICE, {x, shape_of({0, 1, 32}), shape_of({2, 1, 32})}, {{dtype, {2, 1, 32}}}, {}},
        values, {8, nan});
    const Tensor pair = in_blocks(dtype, {2, 32}, values, {4, 0.25});
    check_blocks({Op::TILE, {pair, shape_of({2, 2})}, {{dtype, {4, 64}}}, {}}, values,
                 {4, 4, 0.25, 0.25, 4, 4, 0.25, 0.25});
    check_blocks({Op::ROW_GATHER,
                  {in_blocks(dtype, {1, 3, 32}, values, {1, 2, 4}),
                   tensor_of({Int64, {1, 2}}, {1, 0}), scalar(Int32, 2)},
                  {{dtype, {1, 4, 32}}},
                  {}},
                 values, {2, 4, 1, 2});
  }
}

TEST_CASE("draft: CONV3D and TRANSPOSE_CONV2D on any two block-scaled types") {
  const Tensor zero = scalar(Fp32, 0);
  for (const DType in : block_scaled_types) {
    for (const DType weight : block_scaled_types) {
      // The values of a block add up to 16, and their squares to 28.
      CHECK(apply(Op::CONV3D,
                  {in_blocks(in, {1, 3, 1, 1, 32}, few_values(), {1, 2, 4}),
                   in_blocks(weight, {1, 2, 1, 1, 32}, few_values(), {0.5, 8}), scalar(Fp32, 3),
                   zero, zero},
                  {Fp32, {1, 3, 1, 1, 1}},
                  {.stride = {1, 1, 1},
                   .pad = {1, 0, 0, 0, 0, 0},
                   .dilation = {1, 1, 1},
                   .acc_type = Fp32}) == are({28 * 8 + 3, 28 * 16.5 + 3, 28 * 33 + 3}));
      CHECK(apply(Op::TRANSPOSE_CONV2D,
                  {in_blocks(in, {1, 1, 2, 32}, few_values(), {1, 4}),
                   in_blocks(weight, {1, 1, 2, 32}, {1}, {2, 0.25}), scalar(Fp16, -1), zero, zero},
                  {Fp16, {1, 1, 3, 1}},
                  {.stride = {1, 1}, .out_pad = Shape(4), .acc_type = Fp32}) ==
            are({16 * 2 - 1, 16 * 8.25 - 1, 16 - 1}));
    }
  }
}

TEST_CASE("draft: a bf16 accumulator rounds each operand and each sum") {
  const auto sum = [](const Numbers& input, DType accumulator) {
    return apply(Op::CONV2D,
                 {tensor_of({Fp16, {1, 1, 1, 3}}, input), tensor_of({Fp8E4M3, {1, 1, 1, 3}}, {1}),
                  scalar(Fp16, 0), scalar(Fp16, 0), scalar(Fp8E4M3, 0)},
                 {Fp16, {1, 1, 1, 1}},
                 {.stride = {1, 1}, .pad = Shape(4), .dilation = {1, 1}, .acc_type = accumulator});
  };
  CHECK(sum({256, 1, 1}, Fp32) == are({258}));
  CHECK(sum({256, 1, 1}, Bf16) == are({256}));
  CHECK(sum({259, 0, 0}, Bf16) == are({260}));
}

TEST_CASE("draft: MATMUL_T takes B by rows, and one B for the whole batch") {
  CHECK(apply(Op::MATMUL_T,
              {tensor_of({Int8, {2, 1, 2}}, {2, 3, 4, 5}),
               tensor_of({Int8, {1, 2, 2}}, {1, 2, 10, 20}), scalar(Int8, 1), scalar(Int8, 0)},
              {Int32, {2, 1, 2}}) == are({5, 50, 11, 110}));
}

TEST_CASE("draft: MATMUL_T_BLOCK_SCALED sums a block before it meets the others") {
  // 2^24 from the first block, and then 32 ones, each of which alone would be rounded away.
  const Tensor a = in_blocks(BlockFp4E2M1, {1, 1, 64}, {1}, {0x1p19, 1});
  const Tensor b = in_blocks(BlockFp4E2M1, {1, 1, 64}, {1}, {1});
  const Tensor zero = scalar(Fp32, 0);
  const TensorType result{Fp32, {1, 1, 1}};
  CHECK(apply(Op::MATMUL_T, {a, b, zero, zero}, result) == are({0x1p24}));
  const Planes left = split_planes(a);
  const Planes right = split_planes(b);
  CHECK(apply(Op::MATMUL_T_BLOCK_SCALED, {left.values, left.scales, right.values, right.scales},
              result, {.block_size = block_size}) == are({0x1p24 + 32}));
}

TEST_CASE("draft: the adaptive pools take their window from inputs") {
  const Tensor image = tensor_of({Int8, {1, 3, 3, 1}}, {1, -2, 3, -4, -5, -6, 7, 8, 12});
  const Tensor kernel = shape_of({2, 3});
  const Tensor stride = shape_of({2, 1});
  const Tensor pad = shape_of({1, 0, 0, 1});
  const TensorType result{Int8, {1, 2, 2, 1}};
  // The windows hold {1, -2, 3}, {-2, 3}, {-4, -5, -6, 7, 8, 12} and {-5, -6, 8, 12}.
  CHECK(apply(Op::MAX_POOL2D_ADAPTIVE, {image, kernel, stride, pad}, result,
              {.nan_mode = NanMode::PROPAGATE}) == are({3, 3, 12, 12}));
  // Less the zero point of 1, their means are -1/3, -1/2, 1 and 5/4.
  CHECK(apply(Op::AVG_POOL2D_ADAPTIVE,
              {image, scalar(Int8, 1), scalar(Int8, 10), kernel, stride, pad}, result,
              {.acc_type = Int32}) == are({10, 9, 11, 11}));
}

TEST_CASE("draft: CONV2D_BLOCK_SCALED scales each block, and skips the padding") {
  const Tensor input = tensor_of({Fp4E2M1, {1, 1, 3, 32}}, {1, 2});
  const Tensor weight = tensor_of({Fp4E2M1, {1, 1, 2, 32}}, {3, -1});
  // Each block sums to 16 * (3 - 2). With a dilation of 2, the outputs meet pixel 1, and pixels 0
  // and 2.
  CHECK(apply(Op::CONV2D_BLOCK_SCALED,
              {input, tensor_of({Fp8UE8M0, {1, 1, 3, 1}}, {1, 2, 4}), weight,
               tensor_of({Fp8UE8M0, {1, 1, 2, 1}}, {0.5, 8}), scalar(Fp32, 0.25),
               shape_of({0, 0, 1, 0}), shape_of({1, 1}), shape_of({1, 2})},
              {Fp32, {1, 1, 2, 1}},
              {.block_size = 32}) == are({16 * 2 * 8 + 0.25, 16 * (0.5 + 4 * 8) + 0.25}));
}

TEST_CASE("draft: RESHAPE_BLOCK_SCALED and ROW_GATHER_BLOCK_SCALED move values and scales alike") {
  const Tensor values = Tensor::allocate({Fp8E4M3, {1, 4, 32}});
  fill_with(values, [](Index i) { return i / 32 + 1; });
  const Tensor scales = tensor_of({Fp8UE8M0, {1, 4, 1}}, {1, 2, 4, 8});
  const auto check = [](const LoneOperator& lone, const Numbers& rows, const Numbers& row_scales) {
    const std::vector<Tensor> results = lone.run();
    Numbers expected;
    for (const double each : rows) expected.insert(expected.end(), 32, each);
    CHECK(Exactly(results[0]) == are(expected));
    CHECK(Exactly(results[1]) == are(row_scales));
  };
  check({Op::RESHAPE_BLOCK_SCALED,
         {values, scales, shape_of({2, 64})},
         {{Fp8E4M3, {2, 64}}, {Fp8UE8M0, {2, 2}}},
         {.block_size = 32}},
        {1, 2, 3, 4}, {1, 2, 4, 8});
  check({Op::ROW_GATHER_BLOCK_SCALED,
         {values, scales, tensor_of({Int32, {1, 2}}, {2, 1}), scalar(Int32, 2)},
         {values.type, scales.type},
         {.block_size = 32}},
        {3, 4, 2, 3}, {4, 8, 2, 4});
}

TEST_CASE("draft: int64 keeps all its bits, and its overflow is found") {
  constexpr Index big = (Index{1} << 62) + 1;
  CHECK(long_result(Op::ADD, {big, 2}) == big + 2);
  CHECK(long_result(Op::INTDIV, {-big, 2}) == -(Index{1} << 61));
  CHECK(long_result(Op::MUL, {big, 4}, {scalar(Int8, 0)}) == 4);
  CHECK(long_result(Op::LOGICAL_RIGHT_SHIFT, {-1, 63}) == 1);
  CHECK(long_result(Op::CLZ, {1}) == 63);
  CHECK(long_result(Op::MAXIMUM, {big - 1, big}) == big);
  CHECK(rules_broken_by([] { long_result(Op::ADD, {big, big}); }) == "ADD.no_overflow");
  CHECK(rules_broken_by([] { long_result(Op::ABS, {INT64_MIN}); }) == "ABS.no_overflow");
}

TEST_CASE("draft: ARGMIN takes the first of the smallest, and follows nan_mode") {
  const auto position = [](DType dtype, const Numbers& values, NanMode nan_mode) {
    return apply(Op::ARGMIN, {list(dtype, values)}, {Int64, {}}, {.nan_mode = nan_mode})
        .numbers.front();
  };
  CHECK(position(Int8, {-127, -128, 5, -128}, NanMode::PROPAGATE) == 1);
  for (const DType dtype : {Fp8E4M3, Fp8E5M2, Fp16, Bf16, Fp32}) {
    CHECK(position(dtype, {1, 0, -0.0}, NanMode::PROPAGATE) == 1);
    CHECK(position(dtype, {-2, nan, -3, nan}, NanMode::PROPAGATE) == 1);
    CHECK(position(dtype, {nan, 4, nan, 3}, NanMode::IGNORE) == 3);
    CHECK(position(dtype, {nan, nan}, NanMode::IGNORE) == 0);
  }
  CHECK(position(Fp32, {nan, inf}, NanMode::IGNORE) == 1);
  CHECK(apply(Op::ARGMIN, {tensor_of({Int16, {2, 3}}, {4, 1, 7, 3, 1, 8})}, {Int32, {3}},
              {.nan_mode = NanMode::IGNORE}) == are({1, 0, 0}));
}

TEST_CASE("draft: the shape operators") {
  const std::vector<Tensor> pair{shape_of({7, 8}), shape_of({2, 9})};
  CHECK(entries(Op::ADD_SHAPE, pair, 2) == Shape{9, 17});
  CHECK(entries(Op::SUB_SHAPE, pair, 2) == Shape{5, -1});
  CHECK(entries(Op::MUL_SHAPE, pair, 2) == Shape{14, 72});
  CHECK(entries(Op::DIV_CEIL_SHAPE, pair, 2) == Shape{4, 1});
  CHECK(entries(Op::DIV_FLOOR_SHAPE, pair, 2) == Shape{3, 0});
  CHECK(entries(Op::MOD_SHAPE, pair, 2) == Shape{1, 8});
  CHECK(entries(Op::MAX_SHAPE, pair, 2) == Shape{7, 9});
  CHECK(entries(Op::MIN_SHAPE, pair, 2) == Shape{2, 8});
  CHECK(entries(Op::CONCAT_SHAPE, pair, 4) == Shape{7, 8, 2, 9});
  CHECK(entries(Op::EXP2_SHAPE, {shape_of({0, 30})}, 2) == Shape{1, 1 << 30});
  CHECK(entries(Op::LOG2_CEIL_SHAPE, {shape_of({1, 8, 9})}, 3) == Shape{0, 3, 4});
  CHECK(entries(Op::LOG2_FLOOR_SHAPE, {shape_of({1, 8, 15})}, 3) == Shape{0, 3, 3});
  CHECK(entries(Op::SLICE_SHAPE, {shape_of({4, 5, 6}), scalar(Int32, 1), scalar(Int32, 2)}, 2) ==
        Shape{5, 6});
  CHECK(entries(Op::DIM, {tensor_of({Int8, {3, 5}}, {0})}, 1, {.axis = 1}) == Shape{5});
}

TEST_CASE("draft: CAST with input_unsigned extends with zeros, and its output stays signed") {
  const auto cast = [](const Tensor& input, DType to) {
    return apply(Op::CAST, {input}, {to, input.type.shape}, {.input_unsigned = true});
  };
  CHECK(cast(list(Int8, {-1, -128, 127}), Int32) == are({255, 128, 127}));
  CHECK(cast(list(Int16, {-1}), Fp32) == are({65535}));
  CHECK(cast(list(Int16, {-1}), Fp16) == are({inf}));
  CHECK(cast(list(Int16, {-2}), Int8) == are({-2}));
  CHECK(cast(list(Int32, {-1}), Int64) == are({0x1p32 - 1}));
  CHECK(cast(list(Int32, {-1}), Fp32) == are({0x1p32}));
}

TEST_CASE("draft: the batch axes of a matrix product align at the right, and broadcast") {
  const Tensor zero = scalar(Int8, 0);
  const Tensor a = tensor_of({Int8, {2, 1, 1, 2}}, {1, 2, 3, 4});
  const Numbers b{1, 0, 0, 1, 10, 10};
  const TensorType result{Int32, {2, 3, 1, 1}};
  CHECK(apply(Op::MATMUL, {a, tensor_of({Int8, {3, 2, 1}}, b), zero, zero}, result) ==
        are({1, 2, 30, 3, 4, 70}));
  CHECK(apply(Op::MATMUL_T, {a, tensor_of({Int8, {3, 1, 2}}, b), zero, zero}, result) ==
        are({1, 2, 30, 3, 4, 70}));
  CHECK(apply(Op::MATMUL,
              {tensor_of({Int8, {1, 2}}, {1, 2}), tensor_of({Int8, {2, 3}}, b), zero, zero},
              {Int32, {1, 3}}) == are({3, 20, 20}));
}

TEST_CASE("draft: 1.0 has neither other ranks of MATMUL, nor its broadcast, nor input_unsigned") {
  const Options only_1_0{.offered = all_features.without(draft)};
  const auto broken = [&](Op op, const std::vector<Tensor>& inputs, const TensorType& output) {
    RegionBuilder main;
    std::vector<ValueId> ids;
    ids.reserve(inputs.size());
    for (const Tensor& each : inputs) ids.push_back(main.constant(each));
    main.output(main.add(op, ids, output, {.input_unsigned = op == Op::CAST}));
    return rules_broken_by([&] { run(graph_of(main), {}, only_1_0); });
  };
  const auto product = [&](const Shape& a, const Shape& b) {
    const Tensor zero = scalar(Fp32, 0);
    return broken(Op::MATMUL, {tensor_of({Fp32, a}, {1}), tensor_of({Fp32, b}, {1}), zero, zero},
                  {Fp32, a});
  };
  CHECK(product({2, 1, 1}, {2, 1, 1}).empty());
  CHECK(product({2, 1, 1}, {1, 1, 1}) == "MATMUL.offered_by_device");
  CHECK(product({1, 1}, {1, 1}) == "MATMUL.offered_by_device");
  CHECK(broken(Op::CAST, {scalar(Int8, 1)}, {Int32, {1}}) == "CAST.offered_by_device");
}

TEST_CASE("draft: GATHER and SCATTER move a row's scales with it") {
  const Tensor rows = in_blocks(BlockFp4E2M1, {1, 2, 32}, {1}, {2, 8});
  const Tensor second = tensor_of({Int32, {1, 1}}, {1});
  CHECK(apply(Op::GATHER, {rows, second}, {BlockFp4E2M1, {1, 1, 32}}) == are(Numbers(32, 8)));
  Numbers scattered(32, 2);
  scattered.resize(64, 0.75);
  CHECK(apply(Op::SCATTER, {rows, second, in_blocks(BlockFp4E2M1, {1, 1, 32}, {3}, {0.25})},
              rows.type) == are(scattered));
}

}  // namespace
}  // namespace tosaref::testing
