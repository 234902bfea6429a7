#include <algorithm>

#include "conformance/catalogue/boundary.h"
#include "conformance/catalogue/draw.h"
#include "reference_model/check/dataflow.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

void miscount_inputs(Sketch& sketch, Index over) {
  if (over == 0) return;
  if (sketch.is(Operation::branch)) return sketch.inputs.clear();
  sketch.inputs.resize(sketch.definition().inputs.size() + 1,
                       {tensor_of({DType::Int32, {1}}, {1})});
}

void miscount_outputs(Sketch& sketch, Index over) {
  if (over == 0) return;
  Slot extra = sketch.outputs.empty() ? Slot{{{DType::Int32, {1}}}} : sketch.outputs.back();
  extra.source = Slot::ordinary;
  sketch.outputs.resize(sketch.definition().outputs.size() + 1, extra);
}

bool accepts(const Operator& definition, const ElementType& type, DType dtype) {
  if (type.fixed != DType::Unknown) return type.fixed == dtype;
  if (type.column.empty()) return dtype != DType::Size;
  const Index column =
      std::ranges::find(definition.columns, type.column) - definition.columns.begin();
  return std::ranges::any_of(definition.rows,
                             [&](const TypeRow& row) { return row.types[column] == dtype; });
}

/// Gives one argument a type that no row has in its place.
void mistype(Sketch& sketch, Index over) {
  if (over == 0) return;
  const Operator& definition = sketch.definition();
  const bool is_output =
      sketch.inputs.empty() || (definition.takes(Role::variable) && !sketch.outputs.empty());
  Slot& slot = (is_output ? sketch.outputs : sketch.inputs).front();
  const ElementType& type = (is_output ? definition.outputs : definition.inputs).front().type;
  for (const DType dtype : {DType::Int48, DType::Fp32}) {
    if (accepts(definition, type, dtype)) continue;
    static_cast<Tensor&>(slot) = tensor_of({dtype, slot.type.shape}, {1});
    return;
  }
  // The argument accepts every tensor type, so only a shape_t is wrong.
  slot.source = Slot::constant;
  static_cast<Tensor&>(slot) = shape_of({1});
}

void lower_rank(Sketch& sketch, Index over) {
  if (over == 0) return;
  const Operator& definition = sketch.definition();
  const auto is_ranked = [](const Argument& each) { return each.ranks.least > 0; };
  const auto found = std::ranges::find_if(definition.inputs, is_ranked);
  if (found == definition.inputs.end()) return Sketch::set(sketch.outputs.front(), {});
  Sketch::set(sketch[found->name], Shape(found->ranks.least - 1, 1));
}

void widen_scalar(Sketch& sketch, Index over) {
  const std::vector<Argument>& arguments = sketch.definition().inputs;
  const auto found = std::ranges::find(arguments, true, &Argument::is_scalar);
  Sketch::set(sketch[found->name], {1 + over}, numbers_of(sketch[found->name]));
}

void misdeclare_output(Sketch& sketch, Index over) {
  Shape& shape = sketch.outputs.back().type.shape;
  shape.back() += over;
}

void lengthen_list(Sketch& sketch, Index over) {
  const Index count = level_8k.max_tensor_list_size + over;
  if (sketch.is(Family::custom)) {
    // DynamicStitch takes pairs, so the next length is two more.
    const Index pairs = divide_up(count, 2);
    const Slot indices = sketch.inputs.front();
    const Slot rows = sketch.inputs[2];
    sketch.inputs.assign(pairs, indices);
    sketch.inputs.resize(2 * pairs, rows);
    return;
  }
  if (sketch.is(Family::shape)) {
    // MAX_SHAPE_LEN ends the list sooner.
    Sketch::set(sketch.inputs.front(), {1});
    sketch.inputs.assign(over == 0 ? level_8k.max_shape_len : count, Slot(sketch.inputs.front()));
    return sketch.fit_outputs();
  }
  sketch.inputs.resize(count + (sketch.is(Operation::branch) ? 1 : 0), sketch.inputs.back());
  sketch.is(Family::movement) ? sketch.fit_outputs() : fit_subgraphs(sketch);
}

void withhold_feature(Sketch& sketch, Index over) {
  const Features extensions = sketch.row->needs & all_extensions;
  const bool is_new = needs_draft(sketch.row->needs);
  const Features needed = !extensions.empty() ? extensions : is_new ? draft : sketch.row->needs;
  if (over == 1) sketch.options.offered = all_features.without(needed | sketch.row->draft_profile);
}

void supply_constants(Sketch& sketch, Index over) {
  sketch.options.offered = all_features.without(over == 1 ? ext_dynamic : Features{});
  for (Slot& input : sketch.inputs) {
    // A shape_t is never a legal input, with EXT-DYNAMIC or without.
    if (over == 1 || input.type.dtype != DType::Size) input.source = Slot::ordinary;
  }
}

}  // namespace

const std::vector<Boundary>& signature_boundaries() {
  static const std::vector<Boundary> table{
      {"input_count", miscount_inputs},
      {"output_count", miscount_outputs},
      {"types_supported", mistype},
      {"rank_in_range", lower_rank},
      {"scalar_has_one_element", widen_scalar},
      {"attributes_complete",
       [](Sketch& sketch, Index over) {
         sketch.attribute_table = over == 1 ? Op::UNKNOWN : sketch.op;
       }},
      {"output_shape", misdeclare_output},
      {"list_within_level", lengthen_list},
      {"offered_by_device", withhold_feature},
      {"compile_time_constant", supply_constants},
      // Rules of single operators. They are here because deriving the shapes would undo their
      // edits.
      {"entry_counts",
       [](Sketch& sketch, Index over) { sketch.set_entries("stride", Shape(2 + over, 1)); },
       any_with<Role::stride>},
      {"one_scale_per_block",
       [](Sketch& sketch, Index over) {
         Shape shape = sketch.inputs[1].type.shape;
         shape.back() += over;
         Sketch::set(sketch.inputs[1], shape);
       },
       {},
       {},
       with_scales},
  };
  return table;
}

}  // namespace tosaref
