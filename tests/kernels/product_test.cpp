// What products do besides their usual path: kept weights, few rows, and the unusual graphs.

#include <sys/resource.h>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "reference_model/files/graph_file.h"
#include "tests/kernels/comparison.h"

namespace tosaref::testing {
namespace {

using enum Op;

const TypeRow& row_for(Op op, DType input) {
  return *std::ranges::find_if(find_operator(op)->rows,
                               [&](const TypeRow& row) { return row.types[0] == input; });
}

void finish(Sketch& sketch, Pattern pattern, Random& random) {
  sketch.fit_outputs();
  fill(sketch, pattern, random);
  keep_predictable(sketch);
}

/// With constant weights.
Sketch linear_layer(Op op, const TypeRow& row, Index rows, Index depth, Index columns) {
  Sketch sketch = plain_sketch(op, row);
  if (op == CONV2D) {
    Sketch::set(sketch.inputs[0], {rows, 1, 1, depth});
    Sketch::set(sketch.inputs[1], {columns, 1, 1, depth});
    Sketch::set(sketch["bias"], {columns});
  } else {
    Sketch::set(sketch.inputs[0], {1, rows, depth});
    Sketch::set(sketch.inputs[1],
                op == MATMUL ? Shape{1, depth, columns} : Shape{1, columns, depth});
  }
  sketch.inputs[1].source = Sketch::Slot::constant;
  return sketch;
}

TEST_CASE("kept weights: every type, for one row and for many, from memory and from a file") {
  for (const Op op : {CONV2D, MATMUL, MATMUL_T}) {
    for (const TypeRow& row : find_operator(op)->rows) {
      const std::string name = row_name(op, row);
      Random random(1, name);
      const bool has_blocks = has_scales(op, row);
      if (op == MATMUL && has_blocks) continue;
      for (Index trial : range(row.is_from_sets ? 1 : 10)) {
        const Index rows = row.is_from_sets ? random.between(1, 5) : trial < 9 ? trial + 1 : 53;
        const Index depth = has_blocks ? 64 : random.between(1, 70);
        Sketch sketch = linear_layer(op, row, rows, depth, random.pick({64, 65, 83, 100, 128}));
        finish(sketch, random.pick({Pattern::random, Pattern::spread, Pattern::special}), random);
        TestCase test = sketch.test_case();
        if (random.one_in(2)) test.graph = parse_graph(serialize_graph(test.graph));
        const Comparison result = compare_engines(test, name);
        CHECK_MESSAGE(result.nodes_by_kernel == 1, name);
        CHECK_MESSAGE(result.kept_bytes > 0, name);
      }
    }
  }
}

TEST_CASE("kept weights: each byte of each small float is read as the plain loops read it") {
  for (const TypeRow& row : find_operator(MATMUL_T)->rows) {
    const DType weight = row.types[1];
    if (row.types[0] != DType::Fp32 || !is_floating_point(weight) || bit_width(weight) > 8)
      continue;
    Sketch sketch = linear_layer(MATMUL_T, row, 1, block_size, 256);
    sketch.fit_outputs();
    const Buffer& weights = sketch.inputs[1].data;
    const Index size = element_size(weight);
    for (Index i : range(256 * block_size)) {
      const Index column = i / block_size;
      weights.data()[i * size] =
          std::byte(i % block_size == 0 ? column % (1 << bit_width(weight)) : 0);
      if (size == 2) weights.data()[2 * i + 1] = std::byte(column * 37);
    }
    CHECK(compare_engines(sketch.test_case(), row_name(MATMUL_T, row)).kept_bytes > 0);
  }
}

TEST_CASE(
    "kept weights: from the second run on, once for all sessions and shapes, within the limit") {
  constexpr Index weight_bytes = Index{256} * 256 * 4;
  Random random(1);
  Sketch sketch = linear_layer(CONV2D, row_for(CONV2D, DType::Fp32), 2, 256, 256);
  finish(sketch, Pattern::random, random);
  TestCase test = sketch.test_case();
  const Exactly expected = run(test.graph, test.inputs, {.engine = Engine::reference})[0];

  const Model tight(test.graph, {.limits = {.memory_bytes = weight_bytes}});
  for (Index left = 3; left > 0; --left)
    CHECK(Exactly(Session(tight).run(test.inputs)[0]) == expected);
  CHECK(tight.kept_bytes() == 0);

  Region& main = test.graph.regions.front();
  main.values[main.inputs[0]].type.shape[0] = main.values[main.outputs[0]].type.shape[0] = -1;
  const Model model(test.graph);
  for (const Index kept : {Index{0}, weight_bytes, weight_bytes}) {
    CHECK(Exactly(Session(model).run(test.inputs)[0]) == expected);
    CHECK(model.kept_bytes() == kept);
  }
  test.inputs[0].type.shape[0] = 1;
  Session(model).run(test.inputs);
  CHECK(model.kept_bytes() == weight_bytes);
}

TEST_CASE_FIXTURE(Folder,
                  "kept weights: a large file may change, and its weights can be read again") {
  // Several batches of panels, in a file that is large enough for a snapshot.
  constexpr Index depth = 4096;
  constexpr Index columns = 4200;
  const TypeRow& row = *std::ranges::find_if(find_operator(CONV2D)->rows, [](const TypeRow& each) {
    return each.types[1] == DType::Int4;
  });
  Random random(1);
  Sketch sketch = linear_layer(CONV2D, row, 1, depth, columns);
  finish(sketch, Pattern::random, random);
  const TestCase test = sketch.test_case();
  const Exactly expected = testing::run(test.graph, test.inputs, {.engine = Engine::reference})[0];
  write_graph(path / "g.tosa", test.graph);
  const Graph graph = read_graph_copy(path / "g.tosa");
  // Where no such file may be written, the snapshot is in memory.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1 << 20, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Graph in_memory = read_graph_copy(path / "g.tosa");
  setrlimit(RLIMIT_FSIZE, &usual);
  std::filesystem::resize_file(path / "g.tosa", 0);
  CHECK(Exactly(testing::run(in_memory, test.inputs)[0]) == expected);

  const Model model(graph);
  CHECK(Exactly(Session(model).run(test.inputs)[0]) == expected);
  CHECK(model.kept_bytes() > depth * columns / 2);
  CHECK(model.kept_bytes() < depth * columns * 0.55);
  CHECK(Exactly(testing::run(graph, test.inputs, {.engine = Engine::reference})[0]) == expected);
}

TEST_CASE("kernels: an infinite weight over padding stays in the kernel") {
  for (const Op op : {CONV2D, DEPTHWISE_CONV2D, TRANSPOSE_CONV2D}) {
    for (const DType dtype : {DType::Fp32, DType::Fp16}) {
      Sketch sketch = plain_sketch(op, row_for(op, dtype));
      Sketch::set(sketch["input"], {2, 5, 4, 3}, {1, 2, 3, 4, 5});
      Numbers weights(100, -0.5);
      weights[0] = weights[26] = inf;
      Sketch::set(sketch["weight"], op == DEPTHWISE_CONV2D ? Shape{3, 3, 3, 6} : Shape{18, 3, 3, 3},
                  weights);
      sketch["weight"].source = Sketch::Slot::constant;
      Sketch::set(sketch["bias"], {1});
      sketch.set_padding({1, 1, 1, 1});
      sketch.fit_outputs();
      CHECK(compare_engines(sketch.test_case(), row_name(op, *sketch.row)).nodes_by_kernel == 1);
    }
  }
}

TEST_CASE("kernels: TRANSPOSE_CONV2D with strides below and above the kernel's size") {
  Random random(1);
  for (Index trial : range(200)) {
    const DType dtype = trial % 2 == 0 ? DType::Int8 : DType::Fp32;
    Sketch sketch = plain_sketch(TRANSPOSE_CONV2D, row_for(TRANSPOSE_CONV2D, dtype));
    const Index height = random.between(1, 7);
    const Index width = random.between(1, 7);
    Sketch::set(sketch["input"], {2, random.between(1, 3), 7, 2});
    Sketch::set(sketch["weight"], {3, height, width, 2});
    sketch.attributes.stride = {random.between(1, 8), random.between(1, 8)};
    sketch.set_padding({random.between(1 - height, 9), random.between(0, 9),
                        random.between(1 - width, 9), random.between(1 - width, 9)});
    finish(sketch, Pattern::random, random);
    CHECK(compare_engines(sketch.test_case(), std::to_string(trial)).nodes_by_kernel == 1);
  }
}

TEST_CASE("kernels: an int8 sum that could overflow stays in the kernel, unless it comes near") {
  const auto compare = [](const Numbers& a, const Numbers& b) {
    Sketch sketch = linear_layer(MATMUL, row_for(MATMUL, DType::Int8), 1, 80'000, 1);
    Sketch::set(sketch["A"], {1, 1, 80'000}, a);
    Sketch::set(sketch["B"], {1, 80'000, 1}, b);
    Sketch::set(sketch["A_zp"], {1}, {-128});
    Sketch::set(sketch["B_zp"], {1}, {b.size() > 2 ? 0.0 : -128.0});
    sketch.fit_outputs();
    return compare_engines(sketch.test_case(), "a long sum");
  };
  CHECK(compare({-5, 90, 3}, {-100, 17}).nodes_by_kernel == 1);
  // 70,000 times 255 * 127 is past int32, though the whole sum is not.
  Numbers there_and_back(80'000, -128);
  std::fill_n(there_and_back.begin(), 70'000, 127);
  CHECK(!compare({127}, there_and_back).is_valid);
}

TEST_CASE("kernels: a fused RESCALE to int8, at each shift and around its ties") {
  Random random(1);
  for (Index shift : range(30, 57)) {
    for (const Rounding rounding : {Rounding::SINGLE_ROUND, Rounding::DOUBLE_ROUND}) {
      // Each sum is a bias near a tie, and an input from -4 to 3.
      constexpr Index columns = 40;
      const double step = std::ldexp(1, static_cast<int>(shift - 30));
      Numbers biases;
      Numbers multipliers;
      for (Index column : range(columns)) {
        biases.push_back(std::floor((static_cast<double>(random.between(-15, 14)) + 0.5) * step));
        multipliers.push_back(0x1p30 +
                              static_cast<double>(column % 2 * random.between(0, 1 << 29)));
      }
      RegionBuilder main;
      const Tensor input = tensor_of({DType::Int8, {8, 1, 1, 1}}, {-4, -3, -2, -1, 0, 1, 2, 3});
      const ValueId zero = main.constant(scalar(DType::Int8, 0));
      const ValueId sums = main.add(
          CONV2D,
          {main.input(input.type), main.constant(tensor_of({DType::Int8, {columns, 1, 1, 1}}, {1})),
           main.constant(list(DType::Int32, biases)), zero, zero},
          {DType::Int32, {8, 1, 1, columns}},
          plain_sketch(CONV2D, row_for(CONV2D, DType::Int8)).attributes);
      Attributes mode;
      mode.scale32 = mode.per_channel = true;
      mode.rounding_mode = rounding;
      main.output(main.add(
          RESCALE,
          {sums, main.constant(list(DType::Int32, multipliers)),
           main.constant(tensor_of({DType::Int8, {columns}}, {static_cast<double>(shift)})),
           main.constant(scalar(DType::Int32, 0)),
           main.constant(scalar(DType::Int8, random.pick({-128.0, 3.0, 127.0})))},
          {DType::Int8, {8, 1, 1, columns}}, mode));
      CHECK(compare_engines({graph_of(main), {input}}, std::to_string(shift)).nodes_by_kernel == 2);
    }
  }
}

}  // namespace
}  // namespace tosaref::testing
