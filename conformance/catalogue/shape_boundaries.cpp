// The limits on shapes, axes and modes. A plain sketch's tensors are mostly [3, 3].

#include <cmath>

#include "conformance/catalogue/boundary.h"

namespace tosaref {
namespace {

using S = Sketch;

void lengthen_entries(Sketch& sketch, Index over) {
  if (sketch.has_attribute("perms")) {
    if (over == 1) sketch.attributes.perms.push_back(2);
    return;
  }
  Sketch::Slot& list = sketch.inputs[1];
  Sketch::set(list, {list.type.shape.count() + over}, numbers_of(list));
}

void use_scale16(Sketch& sketch) {
  sketch.attributes.scale32 = false;
  sketch["multiplier"].type.dtype = DType::Int16;
  Sketch::set(sketch["multiplier"], {1}, {1 << 14});
  Sketch::set(sketch["shift"], {1}, {14});
}

}  // namespace

const std::vector<Boundary>& shape_boundaries() {
  using enum DType;
  static const std::vector<Boundary> table{
      {"axis_in_range", [](S& s, Index over) { s.attributes.axis = static_cast<int>(-over); }},
      {"axis_in_range", [](S& s, Index over) { s.attributes.axis = static_cast<int>(1 + over); }},
      {"ranks_equal", [](S& s, Index over) { S::set(s.inputs[1], Shape(2 - over, 1)); }},
      {"shapes_broadcast",
       [](S& s, Index over) {
         S::set(s.inputs[1], {3, 1 + over});
       }},
      {"shapes_match",
       [](S& s, Index over) {
         S::set(s[Role::weight], {1, 3 + over, 3});
       },
       any_with<WeightLayout::NCW>},
      {"shapes_match",
       [](S& s, Index over) {
         S::set(s[Role::data], {2, 3, 3});
         S::set(s[Role::weight], {2 + over, 3, 3});
       },
       any_with<WeightLayout::NCW>},
      {"shapes_match",
       [](S& s, Index over) {
         S::set(s.inputs[1], {3 + over, 1});
       },
       any_with<Family::movement>},
      {"shapes_match", [](S& s, Index over) { S::set(s.inputs[1], Shape(2 + over, 3)); },
       any_with<Family::movement>},
      {"shapes_match",
       [](S& s, Index over) {
         S::set(s["indices"], {1 + over, 2}, {0, 1});
       },
       any_with<Family::indexed>},
      {"shapes_match",
       [](S& s, Index over) {
         S::set(s["input"], {1, 2, 3 + over});
       },
       any_with<Role::target_index>},
      {"list_not_empty", [](S& s, Index over) { s.inputs.resize(1 - over); }},

      {"one_entry_per_axis", lengthen_entries},
      {"padding_not_negative",
       [](S& s, Index over) {
         s.set_entries("padding", {0, 1, 1, -over});
       }},
      {"size_preserved", [](S& s, Index over) { s.set_entries(Role::new_shape, {9 + over}); }},
      {"start_not_negative",
       [](S& s, Index over) {
         s.set_entries("start", {0, -over});
       },
       any_with<Family::movement>},
      {"size_positive",
       [](S& s, Index over) {
         s.set_entries("size", {2, 1 - over});
       },
       any_with<Family::movement>},
      {"end_within_input",
       [](S& s, Index over) {
         s.set_entries("start", {1 + over, 0});
       },
       any_with<Family::movement>},
      {"perms_in_range",
       [](S& s, Index over) {
         s.attributes.perms = {1 + over, 0};
       }},
      {"perms_in_range",
       [](S& s, Index over) {
         s.attributes.perms = {1, -over};
       }},
      {"perms_distinct",
       [](S& s, Index over) {
         s.attributes.perms = {1, over};
       }},
      {"table_length",
       [](S& s, Index over) { S::set(s["table"], {s["table"].type.shape[0] - over}); }},
      {"entries_within_level",
       [](S& s, Index over) { S::set(s.outputs[0], {1}, {past(0x1p31 - 1, over)}); },
       any_with<Family::constant>},
      {"entries_within_level",
       [](S& s, Index over) { S::set(s.outputs[0], {1}, {past(-0x1p31, over, -1)}); },
       any_with<Family::constant>},

      {"bounds_present",
       [](S& s, Index over) { s.attributes.max_val.resize(element_size(s.dtype()) - over); }},
      {"bounds_not_nan",
       [](S& s, Index over) {
         s.attributes.max_val = element_bytes(s.dtype(), over == 1 ? NAN : INFINITY);
       },
       {},
       {Fp32}},
      {"bounds_ordered",
       [](S& s, Index over) {
         s.attributes.min_val = element_bytes(s.dtype(), past(2, over));
         s.attributes.max_val = element_bytes(s.dtype(), 2);
       }},

      {"unsigned_needs_integer",
       [](S& s, Index over) { s.attributes.input_unsigned = over == 1; },
       {},
       {Bool, Int8}},
      {"unsigned_needs_integer",
       [](S& s, Index over) { s.attributes.input_unsigned = over == 1; },
       {},
       {Fp32, Int8}},
      {"multiplier_type", [](S& s, Index over) { s.attributes.scale32 = over == 0; }, {}, {Int32}},
      {"int48_needs_scale16",
       [](S& s, Index over) {
         s.attributes.scale32 = over == 1;
         s["multiplier"].type.dtype = over == 1 ? Int32 : Int16;
         S::set(s["multiplier"], {1}, {1 << 14});
       },
       {},
       {Int48}},
      {"double_round_needs_scale32",
       [](S& s, Index over) {
         use_scale16(s);
         s.attributes.rounding_mode = over == 1 ? Rounding::DOUBLE_ROUND : Rounding::SINGLE_ROUND;
       }},
      {"one_side_unsigned",
       [](S& s, Index over) {
         s.attributes.input_unsigned = true;
         s.attributes.output_unsigned = over == 1;
       },
       {},
       {Int8, Int8}},
      {"unsigned_within_16_bits",
       [](S& s, Index over) { s.attributes.input_unsigned = over == 1; },
       {},
       {Int16, Int32}},
      {"unsigned_within_16_bits",
       [](S& s, Index over) { s.attributes.output_unsigned = over == 1; },
       {},
       {Int32, Int16}},
      {"per_channel_needs_axis",
       [](S& s, Index over) {
         s.attributes.per_channel = true;
         S::set(s[Role::data], Shape(1 - over, 1));
       }},
      {"one_scale_per_channel", [](S& s, Index over) { S::set(s["shift"], {1 + over}, {30}); }},
      {"one_scale_per_channel", [](S& s, Index over) { S::set(s["multiplier"], {1 + over}); }},
  };
  return table;
}

}  // namespace tosaref
