// Writes tests for benchmarks/compare.py into the folder that is its argument:
//
//   operators/   every type row of TOSA 1.0.2, on about a million elements
//   layers/      layers of a ResNet and of a transformer
//   draft/       a transformer's layer in the 1.1 draft's operators and types
//   graphs/      one small operator, and long chains of them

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
      if (sketch.find("A") != nullptr) {
        Sketch::set(sketch["A"], {1, 128, 768});
        Sketch::set(sketch["B"], {1, 3072, 768});
      } else {
        Sketch::set(sketch["input"], {1, 128, 1, 768});
        Sketch::set(sketch["weight"], {3072, 1, 1, 768});
        Sketch::set(sketch["bias"], {3072});
      }
      write(folder / row_name(op, row), sketch);
    }
  }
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

}  // namespace

int main(int argc, char** argv) {
  const Path folder = argc > 1 ? argv[1] : ".";
  write_operators(folder / "operators");
  write_layers(folder / "layers");
  write_draft_layers(folder / "draft");
  for (const Index length : {1, 10'000, 100'000}) write_chain(folder / "graphs", length);
}
