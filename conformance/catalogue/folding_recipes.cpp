#include <algorithm>

#include "conformance/catalogue/assembly.h"
#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "quant/number_format.h"
#include "quant/special_values.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

struct FoldedRow {
  /// With special values, in a mode that `random` picks.
  [[nodiscard]] Sketch drawn(Geometry geometry, Random& random) const {
    geometry.mode = random.between(0, mode_count(op, *row) - 1);
    Sketch sketch = draw(op, *row, geometry, random);
    fill(sketch, Pattern::special, random);
    return sketch;
  }

  Op op;
  const TypeRow* row;
};

void make_fair(Sketch& sketch) {
  keep_unambiguous(sketch);
  keep_predictable(sketch);
}

void make_splat(Slot& slot, double value) {
  Sketch::set(slot, slot.type.shape, {value});
  slot.source = Slot::constant;
}

/// Those for which algebra has a rule that floats or narrow integers may break.
std::vector<double> tempting_values(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  const NumberFormat format = format_of(dtype);
  if (!is_floating_point(dtype)) return {0, 1, -1, 2, format.lowest, format.highest};
  return {0, -0.0, 1, -1, 2, 0.5, format.highest, INFINITY, -INFINITY, std::nan("")};
}

TestCase on_constants(const FoldedRow& folded, Random& random) {
  Sketch sketch =
      folded.drawn({.rank = 3, .smallest = 2, .largest = 4, .least_outputs = 24}, random);
  make_fair(sketch);
  for (Slot& input : sketch.inputs) input.source = Slot::constant;
  TestCase test = sketch.test_case();
  test.states_accuracy = false;
  return test;
}

/// Most folders take only constants that are the same throughout.
TestCase on_splats(const FoldedRow& folded, Random& random) {
  constexpr Index uses = 16;
  Assembly assembly;
  for (Index use : range(uses)) {
    Sketch sketch = folded.drawn({.rank = 2, .smallest = 2, .largest = 2}, random);
    for (Slot* slot : data_of(sketch)) {
      const DType dtype = slot->type.dtype;
      make_splat(*slot, random.pick(use % 2 == 0 ? tempting_values(dtype) : special_values(dtype)));
    }
    make_fair(sketch);
    assembly.show(assembly.add(sketch));
  }
  return assembly.test();
}

/// Such as x * 0, 1 * x and x - x.
TestCase with_identities(const FoldedRow& folded, Random& random) {
  Assembly assembly;
  const Geometry geometry{.rank = 1, .smallest = 25, .largest = 25};
  const Index last = std::ssize(folded.drawn(geometry, random).inputs) - 1;
  for (Index side : range(last + 1)) {
    const Sketch model = folded.drawn(geometry, random);
    if (model.inputs[side].source == Slot::constant) continue;
    for (const double value : tempting_values(model.inputs[side].type.dtype)) {
      Sketch sketch = folded.drawn(geometry, random);
      for (Slot* slot : data_of(sketch))
        Sketch::set(*slot, slot->type.shape, special_values(slot->type.dtype));
      make_splat(sketch.inputs[side], value);
      make_fair(sketch);
      assembly.show(assembly.add(sketch));
    }
  }
  Sketch sketch = folded.drawn(geometry, random);
  make_fair(sketch);
  sketch.inputs[0].data = sketch.inputs[1].data;
  if (sketch.inputs[0].type == sketch.inputs[1].type &&
      attempt([&] { std::ignore = sketch.run(); }).empty()) {
    const ValueId both = assembly.input(sketch.inputs[0]);
    assembly.show(assembly.add(sketch, {both, both}));
  }
  return assembly.test();
}

/// An axis of size 1 tempts a compiler to drop the operator.
TestCase on_single_elements(const FoldedRow& folded, Random& random) {
  Assembly assembly;
  for (const double value : tempting_values(folded.row->types.front())) {
    Sketch sketch = folded.drawn({.rank = 2, .largest = 1}, random);
    Slot& first = *data_of(sketch).front();
    Sketch::set(first, first.type.shape, {value});
    make_fair(sketch);
    assembly.show(assembly.add(sketch));
  }
  return assembly.test();
}

}  // namespace

void add_folding_recipes(std::vector<Recipe>& recipes) {
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    const auto uncomputed = {Family::shape, Family::constant, Family::control, Family::variable,
                             Family::custom};
    if (std::ranges::count(uncomputed, definition.family) > 0) continue;
    for (const TypeRow& row : definition.rows) {
      if (needs_draft(row.needs) || has_scales(op, row) || row.versions.is_removed()) continue;
      const auto add = [&](std::string_view kind, TestCase (*make)(const FoldedRow&, Random&)) {
        recipes.push_back({.name = fmt::format("{}_{}", row_name(op, row), kind),
                           .op = op,
                           .make = [make, folded = FoldedRow{op, &row}](
                                       Random& random) { return make(folded, random); },
                           .needs = row.needs,
                           .tests_rewrites = true});
      };
      add("constants", on_constants);
      if (definition.is(Family::elementwise) || definition.is(Family::reduction))
        add("splats", on_splats);
      if (definition.broadcasts()) add("identities", with_identities);
      if (definition.is(Family::reduction) || definition.is(Family::resampling) ||
          definition.is(Family::window))
        add("single_elements", on_single_elements);
    }
  }
}

}  // namespace tosaref
