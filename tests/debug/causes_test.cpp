// Each cause that `diff` can name, with a wrong result that is worked out from its words.

#include <set>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "core/planes.h"
#include "debug/diff/diff.h"
#include "debug/diff/layout.h"
#include "debug/diff/mistakes/mistakes.h"
#include "harness/test_folder.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;

struct Case {
  std::string cause;
  LoneOperator lone;
  Numbers device;  ///< the result with that mistake; it repeats
  /// On one operator alone, `diff` tolerates this result or has a plainer cause for it.
  bool shows_only_in_a_range = false;
};

constexpr double one = 0x1p30;  // as a multiplier, with a shift of 30

LoneOperator rescale(const Tensor& input, double shift, double output_zp = 0, DType output = Int8) {
  return {RESCALE,
          {input, scalar(Int32, one), scalar(Int8, shift), scalar(input.type.dtype, 0),
           scalar(output, output_zp)},
          {{output, input.type.shape}},
          {.scale32 = true, .rounding_mode = Rounding::SINGLE_ROUND}};
}

LoneOperator quarter(const Numbers& values, Rounding rounding = Rounding::SINGLE_ROUND) {
  LoneOperator lone = rescale(list(Int32, values), 32);
  lone.attributes.rounding_mode = rounding;
  return lone;
}

LoneOperator with_multipliers(LoneOperator lone, const Numbers& multipliers) {
  static_cast<Tensor&>(lone[Role::multiplier]) = list(Int32, multipliers);
  static_cast<Tensor&>(lone[Role::shift]) = list(Int8, Numbers(multipliers.size(), 30));
  lone.attributes.per_channel = multipliers.size() > 1;
  return lone;
}

/// The output's shape is derived.
LoneOperator use(Op op, const std::vector<Tensor>& inputs, DType output,
                 const Attributes& attributes = {}) {
  LoneOperator lone(op, inputs, {{output}}, attributes);
  lone.derive_output_shapes();
  return lone;
}

LoneOperator binary(Op op, DType dtype, const Numbers& a, const Numbers& b,
                    DType output = Unknown) {
  return use(op, {list(dtype, a), list(dtype, b)}, output == Unknown ? dtype : output,
             {.nan_mode = NanMode::PROPAGATE});
}

LoneOperator along_axis(Op op, const Numbers& values, DType output = Int8) {
  return use(op, {list(Int8, values)}, output, {.nan_mode = NanMode::PROPAGATE});
}

/// A is one row.
LoneOperator matmul(DType dtype, const Numbers& a, const Numbers& b, DType output, double a_zp = 0,
                    double b_zp = 0) {
  const Index length = std::ssize(a);
  return use(MATMUL,
             {tensor_of({dtype, {1, 1, length}}, a),
              tensor_of({dtype, {1, length, std::ssize(b) / length}}, b), scalar(dtype, a_zp),
              scalar(dtype, b_zp)},
             output);
}

LoneOperator conv(const Tensor& input, const Tensor& weight, const Numbers& bias = {0}) {
  const DType dtype = input.type.dtype;
  const DType output = dtype == Int8 ? Int32 : dtype;
  return use(CONV2D, {input, weight, list(output, bias), scalar(dtype, 0), scalar(dtype, 0)},
             output,
             {.stride = {1, 1},
              .pad = {0, 0, 0, 0},
              .dilation = {1, 1},
              .acc_type = dtype == Int8 ? Int32 : Fp32,
              .local_bound = true});
}

Tensor int8s(const Shape& shape, const Numbers& values) { return tensor_of({Int8, shape}, values); }

LoneOperator from_blocks(DType dtype, const Numbers& values, const Numbers& scales) {
  const TensorType type{dtype, {1, 64}};
  return use(
      CAST,
      {join_planes({tensor_of(value_plane(type), values), tensor_of(scale_plane(type), scales)})},
      Fp32);
}

std::vector<Case> rounding_cases() {
  const LoneOperator too_large = rescale(list(Int32, {200, -200}), 30);
  return {
      {"equal under DOUBLE_ROUND", quarter({1, 5, 2, 4}), {1, 2, 1, 1}},
      {"equal under SINGLE_ROUND", quarter({1, 5, 2, 4}, Rounding::DOUBLE_ROUND), {0, 1, 1, 1}},
      {"equal if truncated downwards, not rounded", quarter({3, -1, -5, 6}), {0, -1, -2, 1}},
      {"equal if truncated towards zero, not rounded", quarter({3, -1, -5, 6}), {0, 0, -1, 1}},
      {"equal if halves round away from zero", quarter({-2, 2, -6, 1}), {-1, 1, -2, 0}},
      {"equal if halves round to even", quarter({2, 6, 10, -6}), {0, 2, 2, -2}},
      {"equal under INEXACT_ROUND", quarter({2, 6, 10, -6}), {0, 2, 2, -2}},
      {"equal if wrapped, not saturated", too_large, {-56, 56}},
      {"equal if saturated, not wrapped", use(CAST, {list(Int32, {200, -200})}, Int8), {127, -128}},
      {"equal if clipped before the output zero point is added",
       rescale(list(Int32, {200, 5}), 30, -10),
       {117, -5}},
      {"equal if saturated at -127", too_large, {127, -127}},
      {"equal with the other value of `round`",
       binary(ARITHMETIC_RIGHT_SHIFT, Int8, {5, 7}, {1, 1}),
       {3, 4}},
  };
}

/// `count` products of the largest input and 127, and then one with -127.
LoneOperator up_and_down(Index count, double bias, DType dtype = Int8) {
  Numbers weights(count, 127);
  weights.push_back(-127);
  const Shape shape{1, 1, 1, count + 1};
  const DType sum = dtype == Int8 ? Int32 : Int48;
  return use(CONV2D,
             {tensor_of({dtype, shape}, {dtype == Int8 ? 127.0 : 32767}), int8s(shape, weights),
              scalar(sum, bias), scalar(dtype, 0), scalar(Int8, 0)},
             sum, {.stride = {1, 1}, .pad = Shape(4), .dilation = {1, 1}, .acc_type = sum});
}

std::vector<Case> arithmetic_cases() {
  const LoneOperator wide_up_and_down = up_and_down(600, 7, Int16);
  const LoneOperator offset = matmul(Int8, {10, 20}, {3, 5}, Int32, 2, 1);
  const LoneOperator raised = rescale(list(Int32, {10, 20}), 30, 7);
  const LoneOperator unchanged = rescale(list(Int32, {8, 16}), 30);
  const LoneOperator biased =
      conv(int8s({1, 1, 1, 1}, {3}), int8s({2, 1, 1, 1}, {2, 4}), {100, 10});
  const LoneOperator past_16_bits = matmul(Int8, Numbers(3, 127), Numbers(3, 127), Int32);
  Numbers large_then_ones(65, 1);
  large_then_ones.front() = 2048;
  return {
      {"equal without the input zero point", offset, {100}},
      {"equal without the weight zero point", offset, {114}},
      {"equal if the input zero point has the wrong sign", offset, {112}},
      {"equal if the weight zero point has the wrong sign", offset, {140}},
      {"equal without the output zero point", raised, {10, 20}},
      {"equal if the output zero point has the wrong sign", raised, {3, 13}},
      {"equal if the input is read with the other signedness",
       rescale(list(Int8, {-1, 5}), 30, 0, Int16),
       {255, 5}},
      {"equal with the first channel's scale for all",
       with_multipliers(unchanged, {one, one / 2}),
       {8, 16}},
      {"equal with a shift that is one too large", unchanged, {4, 8}},
      {"equal with a shift that is one too small", unchanged, {16, 32}},
      {"equal with the multiplier cut to 16 bits",
       with_multipliers(rescale(list(Int32, {0x1p20}), 30, 0, Int32), {one + 65535}),
       {0x1p20}},
      {"equal without the bias", biased, {6, 12}},
      {"equal if the bias is added twice", biased, {206, 32}},
      {"equal with the first channel's bias for all", biased, {106, 112}},
      {"equal if the sum is wrapped to 16 bits", past_16_bits, {48387 - 65536}},
      {"equal if the sum is saturated to 16 bits", past_16_bits, {32767}},
      {"equal if the accumulator saturates at 16 bits in each step",
       up_and_down(3, 0),
       {32767 - 16129}},
      {"equal if the accumulator saturates at 16 bits in each step, from the bias on",
       up_and_down(3, 20000),
       {32767 - 16129}},
      {"equal if the accumulator saturates at 16 bits in each step, before the bias",
       up_and_down(3, 20000),
       {32767 - 16129 + 20000}},
      {"equal if the accumulator saturates at 24 bits in each step",
       up_and_down(600, 7),
       {0x1p23 - 1 - 16129 + 7}},
      {"equal if the accumulator saturates at 24 bits in each step, from the bias on",
       up_and_down(600, 7),
       {0x1p23 - 1 - 16129}},
      {"equal if the accumulator saturates at 32 bits in each step",
       wide_up_and_down,
       {0x1p31 - 1 - 127 * 32767 + 7}},
      {"equal if the accumulator saturates at 32 bits in each step, from the bias on",
       wide_up_and_down,
       {0x1p31 - 1 - 127 * 32767}},
      {"equal if the sum is wrapped to 32 bits",
       matmul(Int16, Numbers(3, 32767), Numbers(3, 32767), Int48),
       {3 * 32767.0 * 32767 - 0x1p32}},
      {"equal with an fp16 accumulator",
       conv(tensor_of({Fp16, {1, 1, 1, 65}}, large_then_ones),
            tensor_of({Fp16, {1, 1, 1, 65}}, {1})),
       {2048}},
      {"equal with the operands rounded to bf16", matmul(Fp32, {1 + 0x1p-9}, {3}, Fp32), {3}},
      {"equal with the operands rounded to fp16",
       matmul(Fp32, {1 + 0x1p-9 + 0x1p-12}, {2}, Fp32),
       {2 + 0x1p-8}},
      {"equal if the inputs are cut to 32 bits", binary(ADD, Int64, {0x1p32 + 5}, {1}), {6}},
  };
}

std::vector<Case> block_cases() {
  const LoneOperator times_four = from_blocks(BlockFp4E2M1, {1, 3}, {4});
  return {
      {"equal if a block's scale comes from its largest exponent, and the values saturate",
       use(CAST, {tensor_of({Fp32, {32}}, {31, 2})}, BlockFp4E2M1),
       {24, 2},
       true},
      {"equal without the scales of the blocks", times_four, {1, 3}},
      {"equal with the first scale of each row for all its blocks",
       from_blocks(BlockFp4E2M1, {1, 3}, {4, 32}),
       {4, 12}},
      {"equal if a scale's exponent has a bias of 128", times_four, {2, 6}},
      {"equal if the first of two fp4 inputs is read from a byte's high bits", times_four, {12, 4}},
      // In each pair of formats, 0.5 and 1 of the one have the bits of 1 and 1.5 of the other.
      {"equal if fp6e2m3 is read as fp6e3m2", from_blocks(BlockFp6E2M3, {1, 1.5}, {1}), {0.5, 1}},
      {"equal if fp6e3m2 is read as fp6e2m3", from_blocks(BlockFp6E3M2, {0.5, 1}, {1}), {1, 1.5}},
      {"equal if fp8e4m3 is read as fp8e5m2", use(CAST, {list(Fp8E4M3, {1, 1.5})}, Fp32), {0.5, 1}},
      {"equal if fp8e5m2 is read as fp8e4m3", use(CAST, {list(Fp8E5M2, {0.5, 1})}, Fp32), {1, 1.5}},
  };
}

std::vector<Case> geometry_cases() {
  const Attributes window{.kernel = {1, 2},
                          .stride = {1, 1},
                          .pad = {0, 0, 1, 1},
                          .acc_type = Int32,
                          .nan_mode = NanMode::PROPAGATE};
  const Tensor zero = scalar(Int8, 0);
  const LoneOperator square =
      conv(int8s({1, 2, 2, 1}, {1, 2, 3, 4}), int8s({1, 2, 2, 1}, {1, 10, 20, 50}));
  const Tensor two_pixels = int8s({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6});
  const LoneOperator wide = conv(two_pixels, int8s({1, 1, 2, 3}, {1, 2, 4, 8, 16, 32}));
  return {
      {"equal if padding is counted",
       use(AVG_POOL2D, {int8s({1, 1, 2, 1}, {8, 16}), zero, zero}, Int8, window),
       {4, 12, 8}},
      {"equal if padding is counted",
       use(AVG_POOL2D_ADAPTIVE,
           {int8s({1, 1, 2, 1}, {8, 16}), zero, zero, shape_of({1, 2}), shape_of({1, 1}),
            shape_of({0, 0, 1, 1})},
           Int8, {.acc_type = Int32}),
       {4, 12, 8}},
      {"equal if padded with 0",
       use(MAX_POOL2D, {int8s({1, 1, 2, 1}, {-8, -16})}, Int8, window),
       {0, -8, 0}},
      {"equal with the padding on the other side",
       use(PAD, {list(Int8, {1, 2}), shape_of({1, 0}), scalar(Int8, 9)}, Int8),
       {1, 2, 9}},
      {"equal with the kernel flipped", square, {124}},
      {"equal with the kernel's rows and columns swapped", square, {271}},
      {"equal if the weights are read as OIHW", wide, {297}},
      {"equal if the weights are stored as OIHW", wide, {299}},
      {"equal if the weights are read as HWIO",
       conv(int8s({1, 1, 1, 2}, {1, 10}), int8s({2, 1, 1, 2}, {1, 2, 4, 8})),
       {41, 82}},
      {"equal if the input is read as NCHW",
       conv(two_pixels, int8s({1, 1, 1, 3}, {1, 10, 100})),
       {531, 642}},
      {"equal if the result is written as NCHW",
       conv(int8s({1, 1, 2, 1}, {1, 2}), int8s({3, 1, 1, 1}, {1, 10, 100})),
       {1, 2, 10, 20, 100, 200},
       true},
      {"equal if B is read transposed", matmul(Int8, {1, 10}, {1, 2, 3, 4}, Int32), {21, 43}},
      {"equal with the inverse permutation",
       use(TRANSPOSE, {int8s({2, 2, 2}, {0, 1, 2, 3, 4, 5, 6, 7})}, Int8, {.perms = {1, 2, 0}}),
       {0, 2, 4, 6, 1, 3, 5, 7}},
  };
}

std::vector<Case> selection_cases() {
  const LoneOperator clamp =
      use(CLAMP, {list(Int8, {-3, 9})}, Int8,
          {.min_val = {std::byte{0}}, .max_val = {std::byte{6}}, .nan_mode = NanMode::PROPAGATE});
  const Tensor identity = Tensor::allocate({Int8, {256}});
  fill_with(identity, [](Index i) { return i - 128; });
  const LoneOperator table = use(TABLE, {list(Int8, {1, -1}), identity}, Int8);
  return {
      {"equal if the operator is skipped", use(ABS, {list(Int32, {-3, 4})}, Int32), {-3, 4}},
      {"equal with the inputs swapped", binary(SUB, Int32, {5}, {3}), {-2}},
      {"equal if the maximum starts at 0", along_axis(REDUCE_MAX, {-3, -4}), {0}},
      {"equal if compared as unsigned", along_axis(REDUCE_MAX, {-1, 5}), {-1}},
      {"equal if compared as unsigned", along_axis(ARGMIN, {-1, 5}, Int32), {1}},
      {"equal without the upper limit", clamp, {0, 9}},
      {"equal without the lower limit", clamp, {-3, 6}},
      {"equal if the table's index is read as unsigned", table, {-127, 127}},
      {"equal with the next entry of the table", table, {2, 0}},
      {"equal with the entry before in the table", table, {0, -2}},
      {"equal if the last of equal elements wins", along_axis(ARGMAX, {3, 3, 1}, Int32), {1}},
      {"equal with the other nan_mode", binary(MAXIMUM, Fp32, {nan}, {2}), {2}},
      {"equal with the other resize mode",
       use(RESIZE,
           {tensor_of({Fp32, {1, 1, 2, 1}}, {0, 8}), shape_of({1, 1, 2, 1}), shape_of({0, 0}),
            shape_of({0, 0})},
           Fp32, {.mode = ResizeMode::BILINEAR}),
       {0, 8, 8}},
      {"equal with ADD and SUB confused", binary(ADD, Int32, {5}, {3}), {2}},
      {"equal with MAXIMUM and MINIMUM confused", binary(MAXIMUM, Int32, {5, 1}, {3, 2}), {3, 1}},
      {"equal with GREATER and GREATER_EQUAL confused",
       binary(GREATER, Int32, {1, 2}, {1, 3}, Bool),
       {1, 0}},
      {"equal with the arithmetic and the logical shift confused",
       binary(ARITHMETIC_RIGHT_SHIFT, Int8, {-8}, {1}),
       {124}},
  };
}

/// What `diff` says of a device that gives this result.
std::set<std::string> causes_of(const LoneOperator& lone, const Tensor& result) {
  const Folder folder;
  write_test(folder / "test", lone.test_case(), {});
  folder.write("device/result-0.npy", result);
  const Subject subject(folder / "test/desc.json", {}, false);
  const Diff found = diff(subject, {.device_dir = folder / "device"});
  std::set<std::string> causes;
  if (found.first() == nullptr) return causes;
  for (const Cause& cause : found.first()->causes) causes.insert(cause.text);
  return causes;
}

TEST_CASE("causes: each mistake gives the result that is worked out for it, and diff names it") {
  std::set<std::string_view> untested;
  for (const Mistake& mistake : usual_mistakes()) untested.insert(mistake.cause);

  for (const auto cases :
       {rounding_cases, arithmetic_cases, block_cases, geometry_cases, selection_cases}) {
    for (const Case& each : cases()) {
      INFO(each.cause);
      const auto mistake = std::ranges::find(usual_mistakes(), each.cause, &Mistake::cause);
      REQUIRE(mistake != usual_mistakes().end());
      untested.erase(mistake->cause);

      const Tensor device = tensor_of(each.lone.outputs[0].type, each.device);
      LoneOperator changed = each.lone;
      CHECK(Exactly(mistake->make(changed).value()) == Exactly(device));
      CHECK(causes_of(each.lone, device).contains(each.cause) == !each.shows_only_in_a_range);
    }
  }
  for (const std::string_view cause : untested) FAIL_CHECK("no case for: ", std::string(cause));
}

TEST_CASE(
    "causes: on every operator, each mistake gives a result of its type, or none, or a Failure") {
  Random random(1);
  for (const Op op : all_operators()) {
    if (is_constant_node(op) || is_control_flow(op) || is_of(op, Family::variable) || op == CUSTOM)
      continue;
    const Rows& rows = find_operator(op)->rows;
    for (const TypeRow* row : {&rows.front(), &rows[rows.size() / 2], &rows.back()}) {
      Sketch sketch = draw(op, *row, {.rank = 4, .largest = 3}, random);
      if (sketch.outputs.empty() || sketch.outputs[0].type.dtype == Size) continue;
      fill(sketch, Pattern::random, random);
      keep_predictable(sketch);
      for (const Mistake& mistake : usual_mistakes()) {
        INFO(row_name(op, *row), ": ", std::string(mistake.cause));
        LoneOperator lone = sketch;
        std::optional<Tensor> wrong;
        attempt([&] { wrong = mistake.make(lone); });
        if (wrong) CHECK(wrong->type == sketch.outputs[0].type);
      }
    }
  }
}

TEST_CASE("causes: each other order of the axes is named") {
  const auto check = [](const Shape& shape, const Shape& perms, const std::string& name) {
    const Tensor ours = Tensor::allocate({Int16, shape});
    fill_with(ours, [](Index i) { return i; });
    const Tensor stored = use(TRANSPOSE, {ours}, Int16, {.perms = perms}).run().front();
    CHECK_MESSAGE(causes_of(use(IDENTITY, {ours}, Int16), {ours.type, stored.data})
                      .contains("equal if the device's tensor is " + name),
                  name);
  };
  check({2, 3}, {1, 0}, "transposed");
  check({2, 3, 4}, {0, 2, 1}, "transposed in its last two axes");
  check({1, 2, 3, 4}, {0, 3, 1, 2}, "NCHW");
  check({1, 2, 3, 4}, {0, 2, 3, 1}, "NHWC, where the graph has NCHW");
  check({1, 2, 3, 4}, {0, 2, 1, 3}, "NWHC");
  check({1, 2, 3, 4, 5}, {0, 4, 1, 2, 3}, "NCDHW");
}

TEST_CASE("causes: each pattern of wrong elements is named") {
  const Shape shape{1, 16, 8, 4};
  using Wrong = std::function<double(double right, const Shape& index)>;
  const auto right_at = [&](const Shape& index) {
    return static_cast<double>(shape.offset_of(index) * 37 % 101 + 1);
  };
  const auto check = [&](const std::string& cause, const Wrong& wrong, DType dtype = Int16) {
    const Tensor ours = Tensor::allocate({dtype, shape});
    const Tensor device = Tensor::allocate(ours.type);
    fill_with(ours, [&](Index i) { return right_at(shape.index_of(i)); });
    fill_with(device, [&](Index i) { return wrong(number_at(ours, i), shape.index_of(i)); });
    CHECK_MESSAGE(causes_of(use(IDENTITY, {ours}, dtype), device).contains(cause), cause);
  };
  const auto tripled_where = [](auto is_wrong) -> Wrong {
    return [=](double x, const Shape& at) { return is_wrong(at) ? 3 * x : x; };
  };
  check("only at element [0, 5, 6, 2]", tripled_where([](const Shape& at) {
          return at == Shape{0, 5, 6, 2};
        }));
  check("only in channel 3", tripled_where([](const Shape& at) { return at[3] == 3; }));
  check("only in rows 4 to 9",
        tripled_where([](const Shape& at) { return at[1] >= 4 && at[1] <= 9; }));
  check("only on the border",
        tripled_where([](const Shape& at) { return at[1] == 0 || at[2] == 7; }));
  check("every wrong element is 0", [](double x, const Shape&) { return x > 50 ? 0 : x; });
  check("every wrong element is 3 too low", [](double x, const Shape&) { return x - 3; });
  check("each channel is off by a constant, as with a wrong bias",
        [](double x, const Shape& at) { return x + static_cast<double>(at[3]); });
  check(
      "every wrong element is about 2 times the right one",
      [](double x, const Shape&) { return 2 * x; }, Fp32);
  check("only in bit 2", [](double x, const Shape&) { return static_cast<int>(x) ^ 4; });
  check("equal if the device's tensor is big-endian",
        [](double x, const Shape&) { return x * 256; });
  check(
      "equal if the device's tensor is uint8, with 128 added",
      [](double x, const Shape&) { return x - 128; }, Int8);
  check("equal if moved by +1 along axis 2", [&](double, const Shape& at) {
    return at[2] == 0 ? 0 : right_at({0, at[1], at[2] - 1, at[3]});
  });

  const Tensor nibbles = tensor_of({Int4, {16}}, {1, 2, 3, 4});
  CHECK(causes_of(use(IDENTITY, {nibbles}, Int4), tensor_of(nibbles.type, {2, 1, 4, 3}))
            .contains("equal if the device puts the first of two elements in a byte's high bits"));
}

TEST_CASE("causes: in a large product, a few channels tell the mistake") {
  Random random(1);
  for (const DType dtype : {Int8, Fp32}) {
    const Tensor weight = Tensor::allocate({dtype, {4096, 1, 1, 256}});
    fill_with(weight, [&](Index) { return random.between(-9, 9); });
    const Tensor input = tensor_of({dtype, {1, 1, 1, 256}}, {1, 2, -3});
    const LoneOperator layer = conv(input, weight, {5});
    CHECK(causes_of(layer, conv(input, weight).run().front()).contains("equal without the bias"));
    Numbers misread(weight.type.shape.count());
    for (Index i : range(std::ssize(misread)))
      misread[i] = number_at(weight, i % 256 * 4096 + i / 256);
    CHECK(causes_of(layer, conv(input, tensor_of(weight.type, misread), {5}).run().front())
              .contains("equal if the weights are read as HWIO"));
  }
}

TEST_CASE_FIXTURE(Folder, "causes: diff warns of an error that is legal but systematic") {
  Random random(1);
  const Tensor input = Tensor::allocate({Bf16, {1, 1, 1, 256}});
  const Tensor weight = Tensor::allocate({Bf16, {256, 1, 1, 256}});
  for (const Tensor& each : {input, weight})
    fill_with(each, [&](Index) { return random.uniform(-1, 1); });
  LoneOperator layer = conv(input, weight);
  layer.attributes.local_bound = false;
  write_test(path / "test", layer.test_case(), {});
  const Numbers precise = numbers_of(layer.run_precisely().outputs.front());
  const auto report_on = [&](const Numbers& result) {
    write("device/result-0.npy", tensor_of(layer.outputs[0].type, result));
    const Outcome outcome = run("tosaref diff test/desc.json device");
    CHECK(outcome.exit_code == 0);
    return outcome.text;
  };
  CHECK(!contains(report_on(precise), "warning"));

  // The bound is about 2, of which rounding uses a hundredth.
  Numbers zeroed = precise;
  *std::ranges::find_if(zeroed, [](double x) { return x > 1 && x < 1.5; }) = 0;
  CHECK(contains(report_on(zeroed), "1 element off by more than rounding explains"));
  zeroed = precise;
  *std::ranges::find_if(zeroed, [](double x) { return x > 0.02 && x < 0.2; }) = 0;
  CHECK(contains(report_on(zeroed), "1 element off by more than rounding explains"));
  Numbers shrunk = precise;
  for (double& each : shrunk) each *= 1 - 0x1p-8;
  CHECK(contains(report_on(shrunk), "are nearer to zero"));
}

}  // namespace
}  // namespace tosaref::testing
