// The limits of the rules that only the 1.1 draft has.

#include "conformance/catalogue/boundary.h"

namespace tosaref {
namespace {

using S = Sketch;

/// Both inputs of a shape operator, or its only one.
void set_lists(Sketch& sketch, const Shape& first, const Shape& second = {}) {
  static_cast<Tensor&>(sketch.inputs[0]) = shape_of(first);
  if (sketch.inputs.size() == 2)
    static_cast<Tensor&>(sketch.inputs[1]) = shape_of(second.empty() ? first : second);
}

void longest_lists(Sketch& sketch, Index over) {
  const Index length = level_8k.max_shape_len + over;
  sketch.definition().takes_list() ? set_lists(sketch, Shape(length - 1, 1), {1})
                                   : set_lists(sketch, Shape(length, 1));
}

void put(Sketch& sketch, std::string_view name, Index value) {
  Sketch::set(sketch[name], {1}, {static_cast<double>(value)});
}

void lengthen_last_axis(Sketch::Slot& slot, Index more) {
  Shape shape = slot.type.shape;
  shape.back() += more;
  Sketch::set(slot, shape);
}

/// The last elements of the first two inputs, which a double could not hold.
void put_int64s(Sketch& sketch, std::int64_t first, std::int64_t second = 1) {
  const auto put_last = [](const Tensor& tensor, std::int64_t value) {
    tensor.data.as<std::int64_t>()[tensor.type.shape.count() - 1] = value;
  };
  put_last(sketch.inputs[0], first);
  if (sketch.find("input2") != nullptr) put_last(sketch.inputs[1], second);
}

}  // namespace

const std::vector<Boundary>& draft_boundaries() {
  constexpr Index most = INT32_MAX;
  constexpr TypeColumns int64{DType::Int64};
  static const std::vector<Boundary> table{
      {"no_overflow", [](S& s, Index over) { put_int64s(s, INT64_MAX - 1, 1 + over); },
       elementwise_with<Operation::add>, int64},
      {"no_overflow", [](S& s, Index over) { put_int64s(s, INT64_MIN + 1, 1 + over); },
       elementwise_with<Operation::subtract>, int64},
      {"no_overflow", [](S& s, Index over) { put_int64s(s, INT64_MIN + 1 - over, -1); },
       any_with<Operation::divide, Operation::absolute, Operation::negate>, int64},
      {"no_overflow", [](S& s, Index over) { put_int64s(s, INT64_MAX - 2 + over); },
       any_with<Family::reduction>, int64},

      {"length_within_level", longest_lists},
      {"lengths_equal",
       [](S& s, Index over) {
         set_lists(s, {1, 1}, Shape(2 + over, 1));
       }},
      {"entries_agree",
       [](S& s, Index over) {
         set_lists(s, {2, 1}, {2, 1 + over});
       }},
      {"entries_agree",
       [](S& s, Index over) {
         s.attributes.allow_broadcast = true;
         set_lists(s, {1, 3}, {2, 1 + over});
       }},
      {"entries_within_level", [](S& s, Index over) { set_lists(s, {most - 1}, {1 + over}); },
       any_with<Operation::add>},
      {"entries_within_level", [](S& s, Index over) { set_lists(s, {-most}, {1 + over}); },
       any_with<Operation::subtract>},
      {"entries_within_level", [](S& s, Index over) { set_lists(s, {most / 2 + over}, {2}); },
       any_with<Operation::multiply>},
      {"dividend_not_negative", [](S& s, Index over) { set_lists(s, {-over}, {2}); }},
      {"divisor_positive", [](S& s, Index over) { set_lists(s, {5}, {1 - over}); }},
      {"exponent_in_range", [](S& s, Index over) { set_lists(s, {-over}); }},
      {"exponent_in_range",
       [](S& s, Index over) { set_lists(s, {level_8k.max_log2_size - 1 + over}); }},
      {"logarithm_exists", [](S& s, Index over) { set_lists(s, {1 - over}); }},
      {"inputs_have_entries", [](S& s, Index over) { set_lists(s, Shape(1 - over, 1), {1}); }},
      {"start_not_negative", [](S& s, Index over) { put(s, "start", -over); },
       any_with<Family::shape>},
      {"size_positive", [](S& s, Index over) { put(s, "size", 1 - over); },
       any_with<Family::shape>},
      {"end_within_input", [](S& s, Index over) { put(s, "start", 1 + over); },
       any_with<Family::shape>},

      {"row_count_positive", [](S& s, Index over) { put(s, "row_count", 1 - over); }},
      {"index_in_range",
       [](S& s, Index over) {
         put(s, "row_count", 2);
         S::set(s["indices"], {1, 2}, {0, past(1, over)});
       },
       any_with<Role::row_count>},
      {"shapes_match",
       [](S& s, Index over) {
         const Index length = s[Role::data].type.shape.back();
         S::set(s[Role::data], {2, 3, length});
         S::set(s[Role::weight], {2 + over, 3, length});
       },
       any_with<WeightLayout::NWC>},
      {"shapes_match",
       [](S& s, Index over) { lengthen_last_axis(s[Role::weight], over * s.last_axis_step()); },
       any_with<WeightLayout::NWC>},

      {"block_size_allowed",
       [](S& s, Index over) { s.attributes.block_size ^= over == 1 ? 33 : 0; }},
      {"block_size_allowed",
       [](S& s, Index over) { s.attributes.block_size >>= over; },
       {},
       {},
       with_scales},
      {"whole_blocks",
       [](S& s, Index over) { lengthen_last_axis(s.inputs[0], over); },
       {},
       {},
       with_scales},
      {"start_on_block",
       [](S& s, Index over) {
         lengthen_last_axis(s.inputs[0], block_size);
         s.set_entries("start", {0, block_size - over});
       },
       {},
       {},
       with_scales},
      {"blocks_stay_last",
       [](S& s, Index over) {
         S::set(s.inputs[0], {block_size, block_size});
         s.outputs[0].type.shape = {block_size, block_size};
         s.attributes.perms = {over, 1 - over};
       },
       {},
       {},
       with_scales},
      {"blocks_need_nearest",
       [](S& s, Index over) {
         s.attributes.mode = over == 1 ? ResizeMode::BILINEAR : ResizeMode::NEAREST;
       },
       {},
       {},
       with_scales},
      {"scales_on_both_sides",
       [](S& s, Index over) { s.outputs.resize(2 - over); },
       {},
       {},
       with_scales},
  };
  return table;
}

}  // namespace tosaref
