// The limits on the values of elements. A plain sketch's data are all ones.

#include <cmath>

#include "conformance/catalogue/boundary.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

using S = Sketch;

constexpr double highest = 0x1p31 - 1;
constexpr double lowest = -0x1p31;

/// Changes the last element, so that a report of the wrong one shows.
void put(const Tensor& tensor, double value) {
  store_number(tensor, tensor.type.shape.count() - 1, value);
}

void put_pair(Sketch& sketch, double first, double second) {
  put(sketch.inputs[0], first);
  put(sketch.inputs[1], second);
}

/// The first or the last of the operator's zero points.
Sketch::Slot& zero_point(Sketch& sketch, bool is_last) {
  return std::ranges::find_if(sketch.inputs, is_zero_point, &Sketch::Slot::role)[is_last ? 1 : 0];
}

void overflow_with_bias(Sketch& sketch, Index over) {
  fill_with(sketch[Role::weight], [](Index i) { return i == 0 ? 1 : 0; });
  Sketch::set(sketch[Role::bias], {1},
              {past(format_of(sketch[Role::bias].type.dtype).highest - 1, over)});
}

/// 33,025 products of 255 by 255 fit int32.
void overflow_with_length(Sketch& sketch, Index over) {
  Sketch::set(sketch[Role::data], {1, 1, 33025 + over}, {-128});
  Sketch::set(sketch[Role::weight],
              sketch.definition().weight_layout == WeightLayout::NCW
                  ? Shape{1, 33025 + over, 1}
                  : sketch[Role::data].type.shape,
              {-128});
  put(sketch["A_zp"], 127);
  put(sketch["B_zp"], 127);
}

/// 256 by 256 of the lowest int16 make the lowest int32.
void overflow_with_window(Sketch& sketch, Index over) {
  sketch.attributes.kernel = {256, 256 + over};
  Sketch::set(sketch[Role::data], {1, 256, 256 + over, 1}, {-32768});
}

/// A scale of exactly 1, with a 16-bit multiplier.
void scale_by_one(Sketch& sketch, double value) {
  sketch.attributes.scale32 = false;
  sketch["multiplier"].type.dtype = DType::Int16;
  Sketch::set(sketch["multiplier"], {1}, {4});
  put(sketch["shift"], 2);
  put(sketch[Role::data], value);
}

void steepen_table(Sketch& sketch, Index over) {
  fill_with(sketch["table"], [&](Index i) { return i <= 256 ? -1 : 32766 + over; });
}

}  // namespace

const std::vector<Boundary>& value_boundaries() {
  using enum DType;
  static const std::vector<Boundary> table{
      {"zero_point_only_for_int8",
       [](S& s, Index over) { put(zero_point(s, false), past(0, over)); },
       {},
       {Int16}},
      {"zero_point_only_for_int8",
       [](S& s, Index over) { put(zero_point(s, true), over == 1 ? 1 : -0.0); },
       {},
       {Fp32}},
      {"zero_point_allowed",
       [](S& s, Index over) { put(s["input_zp"], past(0, over)); },
       {},
       {Int16}},
      {"zero_point_allowed",
       [](S& s, Index over) {
         s.attributes.output_unsigned = true;
         put(s["output_zp"], past(32768, over));
       },
       {},
       {Int8, Int16}},

      {"no_overflow",
       [](S& s, Index over) { put_pair(s, highest - 1, past(1, over)); },
       elementwise_with<Operation::add>,
       {Int32}},
      {"no_overflow",
       [](S& s, Index over) { put_pair(s, lowest + 1, past(1, over)); },
       elementwise_with<Operation::subtract>,
       {Int32}},
      {"no_overflow",
       [](S& s, Index over) { put_pair(s, past(lowest + 1, over, -1), -1); },
       any_with<Operation::divide>,
       {Int32}},
      {"no_overflow",
       [](S& s, Index over) { put(s.inputs[0], past(lowest + 1, over, -1)); },
       any_with<Operation::absolute, Operation::negate>,
       {Int32}},
      {"no_overflow",
       [](S& s, Index over) { put(s[Role::data], past(highest - 2, over)); },
       any_with<Family::reduction>,
       {Int32}},
      {"no_overflow",
       [](S& s, Index over) {
         put(s["shift"], 2);
         put_pair(s, past(0x1p30 - 1, over), 8);
       },
       any_with<Operation::multiply>,
       {Int32}},
      {"no_overflow", overflow_with_bias, any_with<Role::bias>, {Int8}},
      {"no_overflow", overflow_with_bias, any_with<Role::bias>, {Int16}},
      {"no_overflow", overflow_with_length, any_with<Operation::matrix_product>, {Int8}},
      {"no_overflow", overflow_with_window, any_with<Operation::mean>, {Int16}},
      {"no_overflow",
       [](S& s, Index over) {
         scale_by_one(s, highest - 1);
         put(s["output_zp"], past(1, over));
       },
       any_with<Operation::rescale>,
       {Int32, Int8}},

      {"divisor_not_zero", [](S& s, Index over) { put(s["input2"], past(1, over, -1)); }},
      {"shift_within_width", [](S& s, Index over) { put(s["input2"], past(0, over, -1)); }},
      {"shift_within_width",
       [](S& s, Index over) { put(s["input2"], past(bit_width(s.dtype()) - 1, over)); }},
      {"shift_in_range",
       [](S& s, Index over) { put(s["shift"], past(0, over, -1)); },
       any_with<Operation::multiply>,
       {Int32}},
      {"shift_in_range",
       [](S& s, Index over) { put(s["shift"], past(63, over)); },
       any_with<Operation::multiply>,
       {Int32}},
      {"shift_only_for_int32",
       [](S& s, Index over) { put(s["shift"], past(0, over)); },
       {},
       {Int16}},
      {"slope_fits", steepen_table, {}, {Int16}},

      {"shift_in_range", [](S& s, Index over) { put(s["shift"], past(2, over, -1)); },
       any_with<Operation::rescale>},
      {"shift_in_range", [](S& s, Index over) { put(s["shift"], past(62, over)); },
       any_with<Operation::rescale>},
      {"multiplier_not_negative",
       [](S& s, Index over) { put(s["multiplier"], past(0, over, -1)); }},
      {"value_within_shift",
       [](S& s, Index over) { put(s[Role::data], past(0x1p30 - 1, over)); },
       {},
       {Int32}},
      {"value_within_shift",
       [](S& s, Index over) { put(s[Role::data], past(-0x1p30, over, -1)); },
       {},
       {Int32}},
      {"scaled_value_fits",
       [](S& s, Index over) { scale_by_one(s, past(highest, over)); },
       {},
       {Int48}},
      {"scaled_value_fits",
       [](S& s, Index over) { scale_by_one(s, past(lowest, over, -1)); },
       {},
       {Int48}},

      {"operands_finite", [](S& s, Index over) { put(s["input1"], over == 1 ? INFINITY : 32752); }},
      {"operands_finite", [](S& s, Index over) { put(s["input2"], over == 1 ? NAN : 0); }},
      {"base_not_negative", [](S& s, Index over) { put(s["input1"], over == 1 ? -0x1p-14 : 0); }},
      {"zero_base_positive_exponent",
       [](S& s, Index over) { put_pair(s, 0, over == 1 ? 0 : 0x1p-14); }},
      {"nan_has_no_integer",
       [](S& s, Index over) { put(s[Role::data], over == 1 ? NAN : INFINITY); },
       {},
       {Fp32, Int32}},
      {"nan_has_no_integer",
       [](S& s, Index over) { put(s[Role::data], over == 1 ? NAN : -INFINITY); },
       {},
       {Fp16, Int8}},

      {"index_in_range",
       [](S& s, Index over) {
         S::set(s["indices"], {1, 2}, {1, past(0, over, -1)});
       }},
      {"index_in_range",
       [](S& s, Index over) {
         S::set(s["indices"], {1, 2}, {1, past(2, over)});
       }},
      {"indices_distinct",
       [](S& s, Index over) {
         S::set(s["indices"], {1, 2}, {1, past(0, over)});
       }},
  };
  return table;
}

}  // namespace tosaref
