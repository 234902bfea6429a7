// Each kernel alone equals its operator, in bits and in verdict.

#include <numbers>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "tests/kernels/comparison.h"

namespace tosaref::testing {
namespace {

constexpr std::array patterns{Pattern::random, Pattern::special, Pattern::ties, Pattern::extremes,
                              Pattern::spread};

/// The rows of these operators that only the plain loops run. They are not compared with
/// themselves.
bool lacks_kernel(const Sketch& sketch) {
  const DType input = sketch.dtype();
  const DType output = sketch.outputs[0].type.dtype;
  if (sketch.is(Family::elementwise)) {
    return input == DType::Int64 || output == DType::Int64 ||
           (input == DType::Int32 && output == DType::Bf16);
  }
  if (sketch.op == Op::DEPTHWISE_CONV2D) return bit_width(input) == 8 && output == DType::Fp32;
  return (sketch.is(Family::reduction) && input == DType::Int64) ||
         (sketch.op == Op::RESIZE && output == DType::Int48);
}

/// Tries every row, and checks for each that a kernel did the work on every instruction set.
void compare_rows(std::initializer_list<Op> operators, Index trials, Index largest) {
  for (const Op op : operators) {
    for (const TypeRow& row : find_operator(op)->rows) {
      if (lacks_kernel(Sketch(op, row))) continue;
      Index by_kernel = 0;
      // The hundreds of mixtures of types share their code, so each gets trials only until its
      // kernel
      // has accepted one.
      const bool is_mixture = row.is_from_sets && find_operator(op)->rows.size() > 200;
      const Index position = &row - find_operator(op)->rows.data();
      for (Index trial : is_mixture ? range(position, position + trials) : range(trials)) {
        if (is_mixture && by_kernel > 0) break;
        const std::string name = fmt::format("{} trial {}", row_name(op, row), trial);
        Random random(1, name);
        const Geometry geometry{.rank = random.between(trial % 8 == 7 ? 1 : 0, 5),
                                .largest = random.between(1, is_mixture ? largest / 2 : largest),
                                .broadcasts = random.one_in(2),
                                .has_many_channels = trial % 8 == 7 && largest > 24,
                                .mode = random.between(0, mode_count(op, row) - 1)};
        Sketch sketch = draw(op, row, geometry, random);
        fill(sketch, patterns[trial % patterns.size()], random);
        if (!random.one_in(4)) keep_predictable(sketch);
        by_kernel += compare_engines(sketch.test_case(), name).nodes_by_kernel;
      }
      CHECK_MESSAGE(by_kernel > 0, row_name(op, row));
    }
  }
}

using enum Op;

TEST_CASE("kernels: CONV2D and MATMUL") {
  compare_rows({CONV2D}, 24, 20);
  compare_rows({MATMUL}, 40, 70);
}

TEST_CASE("kernels: the draft's products") {
  compare_rows({MATMUL_T}, 40, 70);
  compare_rows({MATMUL_T_BLOCK_SCALED, CONV2D_BLOCK_SCALED}, 24, 16);
}

TEST_CASE("kernels: the other convolutions") {
  compare_rows({DEPTHWISE_CONV2D}, 24, 36);
  compare_rows({CONV3D, TRANSPOSE_CONV2D}, 16, 9);
}

TEST_CASE("kernels: the depthwise kernels that have code of their own, around each tile's edge") {
  Random random(1);
  for (const TypeRow& row : find_operator(DEPTHWISE_CONV2D)->rows) {
    if (needs_draft(row.needs)) continue;
    for (const auto& [kernel, stride] : {std::pair<Index, Index>{3, 1}, {3, 2}, {5, 1}}) {
      for (const auto& [width, channels] : {std::pair<Index, Index>{7, 17}, {8, 16}, {9, 15}}) {
        Sketch sketch = plain_sketch(DEPTHWISE_CONV2D, row);
        Sketch::set(sketch["input"], {1, 4, (width - 1) * stride + kernel - 2, channels});
        Sketch::set(sketch["weight"], {3, kernel, channels, 1});
        Sketch::set(sketch["bias"], {channels});
        sketch.attributes.stride = {1, stride};
        sketch.attributes.pad = {1, 1, 1, 1};
        sketch.fit_outputs();
        fill(sketch, Pattern::random, random);
        keep_predictable(sketch);
        CHECK(
            compare_engines(sketch.test_case(), row_name(DEPTHWISE_CONV2D, row)).nodes_by_kernel ==
            1);
      }
    }
  }
}

TEST_CASE("kernels: fp32 depthwise layers that are read in place, and their nearest neighbours") {
  const TypeRow& row = *std::ranges::find(find_operator(DEPTHWISE_CONV2D)->rows, DType::Fp32,
                                          [](const TypeRow& each) { return each.types.front(); });
  for (Index trial : range(200)) {
    const std::string name = fmt::format("trial {}", trial);
    Random random(1, name);
    const Index kernel = random.pick({3, 5});
    const Index stride = random.between(1, 2);
    const Index left = random.between(0, kernel / 2 + 1);
    const Index right = random.between(0, kernel / 2 + 1);
    const Index width = (random.between(6, 16) - 1) * stride + kernel - left - right;
    const Index channels = random.pick({15, 16, 17, 40});
    Sketch sketch = plain_sketch(DEPTHWISE_CONV2D, row);
    Sketch::set(sketch["input"], {2, 5, width, channels});
    Sketch::set(sketch["weight"], {random.between(1, 3), kernel, channels, 1});
    Sketch::set(sketch["bias"], {random.one_in(4) ? 1 : channels});
    sketch.attributes.stride = {1, stride};
    sketch.attributes.dilation = {random.between(1, 2), 1};
    sketch.attributes.pad = {random.between(0, 2), random.between(0, 2), left, right};
    sketch.fit_outputs();
    fill(sketch, patterns[trial % patterns.size()], random);
    CHECK(compare_engines(sketch.test_case(), name).nodes_by_kernel == 1);
  }
}

TEST_CASE("kernels: elementwise operators") {
  compare_rows({ADD,
                SUB,
                MUL,
                ABS,
                NEGATE,
                MAXIMUM,
                MINIMUM,
                CLAMP,
                EQUAL,
                GREATER,
                GREATER_EQUAL,
                SELECT,
                BITWISE_AND,
                BITWISE_OR,
                BITWISE_XOR,
                BITWISE_NOT,
                LOGICAL_AND,
                LOGICAL_OR,
                LOGICAL_XOR,
                LOGICAL_NOT,
                ARITHMETIC_RIGHT_SHIFT,
                LOGICAL_LEFT_SHIFT,
                LOGICAL_RIGHT_SHIFT,
                CEIL,
                FLOOR,
                RECIPROCAL,
                RSQRT,
                EXP,
                LOG,
                SIN,
                COS,
                POW,
                ERF,
                SIGMOID,
                TANH,
                TABLE,
                CAST},
               24, 70);
}

TEST_CASE("kernels: every narrow float through each cast and each maths function") {
  for (const Op op : {CAST, EXP, LOG, SIN, COS, ERF, SIGMOID, TANH}) {
    for (const TypeRow& row : find_operator(op)->rows) {
      Sketch sketch = plain_sketch(op, row);
      const int width = bit_width(sketch.dtype());
      if (!is_floating_point(sketch.dtype()) || width > 16 || has_scales(op, row)) continue;
      const Tensor bits =
          Tensor::allocate({width == 8 ? DType::Int8 : DType::Int16, {Index{1} << width}});
      fill_with(bits, [](Index i) { return i; });
      static_cast<Tensor&>(sketch.inputs[0]) = {{sketch.dtype(), bits.type.shape}, bits.data};
      sketch.fit_outputs();
      keep_predictable(sketch);
      CHECK(compare_engines(sketch.test_case(), row_name(op, row)).nodes_by_kernel == 1);
    }
  }
}

TEST_CASE("kernels: SIN and COS next to their zeros") {
  Numbers angles;
  for (Index quarters = 1; quarters < 1 << 24; quarters += 1 + quarters / 5000)
    angles.push_back(static_cast<float>(static_cast<double>(quarters) * std::numbers::pi / 2));
  for (const Op op : {SIN, COS}) {
    Sketch sketch = plain_sketch(op, find_operator(op)->rows.back());
    Sketch::set(sketch.inputs[0], {std::ssize(angles)}, angles);
    sketch.fit_outputs();
    CHECK(compare_engines(sketch.test_case(), row_name(op, *sketch.row)).nodes_by_kernel == 1);
  }
}

TEST_CASE("kernels: long integer sums, up to the edge of overflow") {
  for (const auto& [row, length] :
       {std::pair{0, 33025}, {0, 33026}, {1, 700}, {1, 131071}, {1, 131072}}) {
    Sketch sketch = plain_sketch(MATMUL, find_operator(MATMUL)->rows[row]);
    const double lowest = row == 0 ? -128 : -32768;
    Sketch::set(sketch["A"], {1, 2, length}, {lowest});
    Sketch::set(sketch["B"], {1, length, 2}, {lowest, -1});
    for (const char* name : {"A_zp", "B_zp"})
      Sketch::set(sketch[name], {1}, {row == 0 ? 127.0 : 0.0});
    sketch.fit_outputs();
    const Comparison result = compare_engines(sketch.test_case(), std::to_string(length));
    CHECK(result.is_valid == (length != 33026 && length != 131072));
    CHECK(result.nodes_by_kernel == (result.is_valid ? 1 : 0));
  }
}

TEST_CASE("kernels: RESCALE") { compare_rows({RESCALE}, 200, 70); }

TEST_CASE("kernels: pools, reductions and RESIZE") {
  compare_rows({AVG_POOL2D, MAX_POOL2D, AVG_POOL2D_ADAPTIVE, MAX_POOL2D_ADAPTIVE, RESIZE}, 24, 24);
  compare_rows({REDUCE_SUM, REDUCE_PRODUCT, REDUCE_MAX, REDUCE_MIN, REDUCE_ALL, REDUCE_ANY}, 40,
               70);
}

TEST_CASE("kernels: long lines, which are folded in any order unless that matters") {
  const auto compare = [](Op op, DType dtype, const Numbers& values) {
    Sketch sketch = plain_sketch(
        op, *std::ranges::find_if(find_operator(op)->rows,
                                  [&](const TypeRow& row) { return row.types[0] == dtype; }));
    Sketch::set(sketch.inputs[0], {37, 101}, values);
    sketch.attributes.axis = 1;
    sketch.fit_outputs();
    return compare_engines(sketch.test_case(), row_name(op, *sketch.row));
  };
  for (const Op op : {REDUCE_MAX, REDUCE_MIN}) {
    Numbers rare_nans(250, -inf);
    rare_nans[7] = nan;
    rare_nans[120] = -nan;
    for (const Numbers& values : {Numbers{3, -7, 0.5}, {0, -0.0, -1}, {1, 0, -0.0}, rare_nans}) {
      for (const DType dtype : {DType::Fp32, DType::Fp16})
        CHECK(compare(op, dtype, values).nodes_by_kernel == 1);
    }
    CHECK(compare(op, DType::Int8, {3, -7, 5, 0}).nodes_by_kernel == 1);
  }
  CHECK(compare(REDUCE_SUM, DType::Int32, {3, -7, 500}).nodes_by_kernel == 1);
  CHECK(compare(REDUCE_SUM, DType::Int32, {2e9, -2e9}).nodes_by_kernel == 1);
  CHECK(!compare(REDUCE_SUM, DType::Int32, {2e9, 2e9, -2e9, -2e9}).is_valid);
}

TEST_CASE("kernels: transposes around the size of a vector, and of three planes") {
  Random random(1);
  for (const TypeRow& row : find_operator(TRANSPOSE)->rows) {
    if (needs_draft(row.needs)) continue;
    for (const Shape& shape : {Shape{3, 35}, {35, 3}, {16, 17}, {70, 33}, {4, 5}, {600, 700}}) {
      Sketch sketch = plain_sketch(TRANSPOSE, row);
      Sketch::set(sketch.inputs[0], shape);
      sketch.attributes.perms = {1, 0};
      sketch.fit_outputs();
      fill(sketch, Pattern::random, random);
      CHECK(compare_engines(sketch.test_case(), row_name(TRANSPOSE, row)).nodes_by_kernel == 1);
    }
  }
}

TEST_CASE("kernels: ARGMAX, ARGMIN and the transforms") {
  compare_rows({ARGMAX, ARGMIN}, 40, 70);
  compare_rows({FFT2D, RFFT2D}, 40, 32);
}

TEST_CASE("kernels: casts with scales of their own") {
  compare_rows({CAST_FROM_BLOCK_SCALED, CAST_TO_BLOCK_SCALED}, 24, 16);
}

TEST_CASE("kernels: data movement") {
  compare_rows({CONCAT, PAD, REVERSE, SLICE, TILE, TRANSPOSE, GATHER, ROW_GATHER, SCATTER}, 24, 40);
}

}  // namespace
}  // namespace tosaref::testing
