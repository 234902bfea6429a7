// Usage: make_benchmarks FOLDER [PART...]
//
// Writes tests for compare.py and steady.py. The parts are:
//
//   operators/   every type row of TOSA 1.0.2, on about a million elements
//   layers/      layers of a ResNet and of a transformer
//   draft/       a transformer's layer in the 1.1 draft's operators and types
//   decoding/    one token through a language model's largest layer, in each type of weights
//   cliffs/      unusual graphs, each beside an ordinary neighbour
//   state/       a row written into a large cache, which is a variable or is carried by a loop
//   graphs/      one small operator, and long chains of them

#include <map>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "conformance/suite.h"
#include "core/region_builder.h"

namespace {

using namespace tosaref;
using enum Op;

void write(const Path& folder, Sketch sketch) {
  Random random(1, folder.filename().string());
  sketch.fit_outputs();
  fill(sketch, Pattern::random, random);
  keep_predictable(sketch);
  write_test(folder, sketch.test_case(), {});
}

/// Of the draft's hundreds of mixtures, those with one type of operand and an fp32 result.
bool is_typical(const TypeRow& row) {
  return !row.is_from_sets || (row.types[0] == row.types[1] && row.types[2] == DType::Fp32);
}

Sketch large_sketch(Op op, const TypeRow& row) {
  Sketch sketch = plain_sketch(op, row);
  if (sketch.is(Family::transform)) {
    for (Sketch::Slot& input : sketch.inputs) Sketch::set(input, {4096, 16, 16});
  } else if (Sketch::Slot* weight = sketch.find("weight")) {
    const bool is_3d = op == CONV3D;
    Sketch::set(sketch["input"], is_3d ? Shape{1, 40, 40, 40, 16} : Shape{1, 250, 250, 16});
    Sketch::set(*weight, is_3d                    ? Shape{16, 2, 2, 2, 16}
                         : op == DEPTHWISE_CONV2D ? Shape{3, 3, 16, 1}
                                                  : Shape{16, 3, 3, 16});
    Sketch::set(sketch["bias"], {16});
  } else if (op == MATMUL) {
    for (const char* name : {"A", "B"}) Sketch::set(sketch[name], {100, 100, 100});
  } else if (op == GATHER || op == SCATTER) {
    for (Sketch::Slot& input : sketch.inputs) Sketch::set(input, {1, 10'000, 100});
    Sketch::set(sketch["indices"], {1, 10'000});
    fill_with(sketch["indices"], [](Index i) { return i * 7919 % 10'000; });
  } else if (op == RESIZE) {
    Sketch::set(sketch["input"], {1, 125, 125, 16});
    if (is_floating_point(sketch.dtype())) sketch.attributes.mode = ResizeMode::BILINEAR;
  } else {
    Random random(1);
    sketch = draw(op, row, {.rank = 3, .smallest = 100, .largest = 100}, random);
  }
  return sketch;
}

void write_operators(const Path& folder) {
  for (const Op op : all_operators()) {
    // Arm's model cannot run these, or they have no elements to speak of.
    if (op == CUSTOM || op == CONST_SHAPE || op == VARIABLE || op == VARIABLE_READ ||
        op == VARIABLE_WRITE)
      continue;
    for (const TypeRow& row : find_operator(op)->rows) {
      if (!needs_draft(row.needs)) write(folder / row_name(op, row), large_sketch(op, row));
    }
  }
}

void write_layers(const Path& folder) {
  for (const TypeRow& row : find_operator(CONV2D)->rows) {
    if (row.is_from_sets) continue;
    // 115.6 million products.
    Sketch sketch = plain_sketch(CONV2D, row);
    Sketch::set(sketch["input"], {1, 28, 28, 128});
    Sketch::set(sketch["weight"], {128, 3, 3, 128});
    Sketch::set(sketch["bias"], {128});
    sketch.attributes.pad = {1, 1, 1, 1};
    write(folder / row_name(CONV2D, row), sketch);
  }
  for (const TypeRow& row : find_operator(DEPTHWISE_CONV2D)->rows) {
    if (row.is_from_sets) continue;
    // 4.06 million.
    Sketch sketch = plain_sketch(DEPTHWISE_CONV2D, row);
    Sketch::set(sketch["input"], {1, 56, 56, 144});
    Sketch::set(sketch["weight"], {3, 3, 144, 1});
    Sketch::set(sketch["bias"], {144});
    sketch.attributes.pad = {1, 1, 1, 1};
    write(folder / row_name(DEPTHWISE_CONV2D, row), sketch);
  }
  for (const TypeRow& row : find_operator(MATMUL)->rows) {
    if (row.is_from_sets) continue;
    // 113.2 million.
    Sketch sketch = plain_sketch(MATMUL, row);
    Sketch::set(sketch["A"], {12, 384, 64});
    Sketch::set(sketch["B"], {12, 64, 384});
    write(folder / row_name(MATMUL, row), sketch);
  }
}

/// A BERT-sized linear layer on 128 tokens, of 302 million products. Exporters also write it as a
/// 1x1 convolution.
void write_draft_layers(const Path& folder) {
  for (const Op op : {MATMUL_T, MATMUL_T_BLOCK_SCALED, CONV2D, CONV2D_BLOCK_SCALED}) {
    for (const TypeRow& row : find_operator(op)->rows) {
      if (!is_typical(row) || (op == CONV2D && !has_scales(op, row))) continue;
      Sketch sketch = plain_sketch(op, row);
      if (sketch.is(Operation::matrix_product)) {
        Sketch::set(sketch[Role::data], {1, 128, 768});
        Sketch::set(sketch[Role::weight], {1, 3072, 768});
      } else {
        Sketch::set(sketch[Role::data], {1, 128, 1, 768});
        Sketch::set(sketch[Role::weight], {3072, 1, 1, 768});
        Sketch::set(sketch[Role::bias], {3072});
      }
      write(folder / row_name(op, row), sketch);
    }
  }
}

void write_decoding(const Path& folder) {
  for (const TypeRow& row : find_operator(CONV2D)->rows) {
    if (!is_typical(row)) continue;
    Sketch sketch = plain_sketch(CONV2D, row);
    Sketch::set(sketch["input"], {1, 1, 1, 1152});
    Sketch::set(sketch["weight"], {49152, 1, 1, 1152});
    Sketch::set(sketch["bias"], {1});
    sketch["weight"].source = Sketch::Slot::constant;
    write(folder / row_name(CONV2D, row), sketch);
  }
}

Sketch sketch_for(Op op, DType input) {
  return plain_sketch(op, *std::ranges::find_if(find_operator(op)->rows, [&](const TypeRow& row) {
                        return row.types[0] == input;
                      }));
}

void write_as_it_is(const Path& folder, Sketch sketch) {
  sketch.fit_outputs();
  write_test(folder, sketch.test_case(), {});
}

void write_cliffs(const Path& folder) {
  for (const Index stride : {1, 8}) {
    Sketch sketch = sketch_for(TRANSPOSE_CONV2D, DType::Fp32);
    Sketch::set(sketch["input"], {1, 24, 24, 32});
    Sketch::set(sketch["weight"], {32, 8, 8, 32});
    Sketch::set(sketch["bias"], {1});
    sketch.attributes.stride = {stride, stride};
    write(folder / fmt::format("transpose_conv2d_stride_{}", stride), sketch);
  }
  for (const auto& [name, first_weight, input] : {std::tuple{"finite", 1.0, 1.0},
                                                  {"infinite_weight", INFINITY, 1.0},
                                                  {"subnormal_input", 1.0, 0x1p-130}}) {
    Sketch sketch = sketch_for(CONV2D, DType::Fp32);
    Sketch::set(sketch["input"], {1, 28, 28, 64}, {input});
    Sketch::set(sketch["weight"], {64, 3, 3, 64}, {0.3});
    Sketch::set(sketch["bias"], {1});
    *sketch["weight"].data.as<float>() = static_cast<float>(first_weight);
    sketch.attributes.pad = {1, 1, 1, 1};
    write_as_it_is(folder / fmt::format("conv2d_{}", name), sketch);
  }
  Sketch tiny = sketch_for(MATMUL, DType::Fp32);
  for (const char* name : {"A", "B"}) Sketch::set(tiny[name], {1'000'000, 2, 2});
  write(folder / "matmul_of_tiny_matrices", tiny);
  for (const Index depth : {33'025, 33'026}) {
    Sketch sketch = sketch_for(MATMUL, DType::Int8);
    Sketch::set(sketch["A"], {1, 64, depth}, {-100, 3, 50});
    Sketch::set(sketch["B"], {1, depth, 64}, {-7, 20});
    for (const char* name : {"A_zp", "B_zp"}) Sketch::set(sketch[name], {1}, {-128});
    write_as_it_is(folder / fmt::format("matmul_int8_depth_{}", depth), sketch);
  }
  Sketch transform = sketch_for(FFT2D, DType::Fp32);
  for (Sketch::Slot& input : transform.inputs) Sketch::set(input, {1, 128, 128});
  write(folder / "fft2d_128", transform);
}

/// The cache has 16 MiB, and the loop writes 1,000 rows.
void write_state(const Path& folder) {
  const TensorType cache{DType::Fp32, {1, 4096, 1024}};
  const TensorType index{DType::Int32, {1, 1}};
  const auto with_row = [&](RegionBuilder& region, ValueId values, ValueId at) {
    const ValueId row = region.constant(tensor_of({DType::Fp32, {1, 1, 1024}}, {1}));
    return region.add(SCATTER, {values, at, row}, cache);
  };
  RegionBuilder step;
  const ValueId variable = step.variable("cache", cache, tensor_of(cache, {0}).data);
  const ValueId at = step.input(index);
  const ValueId updated = with_row(step, step.add(VARIABLE_READ, {variable}, cache), at);
  step.connect(VARIABLE_WRITE, {updated}, {variable});
  step.output(step.add(GATHER, {updated, at}, {DType::Fp32, {1, 1, 1024}}), "result-0");
  write_test(folder / "variable", {{.regions = {step.region}}, {tensor_of(index, {5})}}, {});

  RegionBuilder main;
  RegionBuilder test("test");
  RegionBuilder body("body");
  for (RegionBuilder* each : {&main, &test, &body}) {
    each->input(index);
    each->input(cache);
  }
  test.output(
      test.add(GREATER, {test.constant(tensor_of(index, {1000})), 0}, {DType::Bool, {1, 1}}));
  body.output(body.add(ADD, {0, body.constant(tensor_of(index, {1}))}, index));
  body.output(with_row(body, 1, 0));
  const std::vector results{main.declare(index), main.declare(cache)};
  main.connect(WHILE_LOOP, {0, 1}, results, {.cond_graph = "test", .body_graph = "body"});
  main.output(results[1], "result-0");
  write_test(folder / "loop",
             {{.regions = {main.region, test.region, body.region}},
              {tensor_of(index, {0}), tensor_of(cache, {0})}},
             {});
}

void write_chain(const Path& folder, Index length) {
  const TensorType type{DType::Int32, {2, 2}};
  RegionBuilder main;
  const ValueId one = main.constant(tensor_of(type, {1}));
  ValueId last = main.input(type);
  for (Index i : range(length)) {
    last = i % 4 == 3 ? main.add(REVERSE, {last}, type) : main.add(ADD, {last, one}, type);
  }
  main.output(last, "result-0");
  write_test(folder / fmt::format("chain_of_{}", length),
             {{.regions = {main.region}}, {tensor_of(type, {0})}}, {});
}

void write_chains(const Path& folder) {
  for (const Index length : {1, 10'000, 100'000}) write_chain(folder, length);
}

}  // namespace

int main(int argc, char** argv) {
  const Path folder = argc > 1 ? argv[1] : ".";
  const std::map<std::string, void (*)(const Path&)> parts{
      {"operators", write_operators}, {"layers", write_layers}, {"draft", write_draft_layers},
      {"decoding", write_decoding},   {"cliffs", write_cliffs}, {"state", write_state},
      {"graphs", write_chains}};
  for (const auto& [name, write_part] : parts) {
    if (argc <= 2 || std::count(argv + 2, argv + argc, name) > 0) write_part(folder / name);
  }
}
