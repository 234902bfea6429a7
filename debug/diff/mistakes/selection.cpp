// Mistakes in choosing among elements, inputs, modes and operators.

#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"

namespace tosaref::mistakes {
namespace {

Result as_other(LoneOperator& lone, Op one, Op other) {
  if (lone.op != one && lone.op != other) return none;
  lone.attribute_table = lone.op = lone.op == one ? other : one;
  return result_of(lone);
}

Result without_limit(LoneOperator& lone, bool is_upper) {
  if (!lone.is(Operation::clip)) return none;
  const NumberFormat format = format_of(lone.dtype());
  (is_upper ? lone.attributes.max_val : lone.attributes.min_val) =
      element_bytes(lone.dtype(), is_upper ? format.highest : format.lowest);
  return result_of(lone);
}

/// With the top bit inverted, signed order is unsigned order.
Result compared_as_unsigned(LoneOperator& lone) {
  if (!lone.has_attribute("nan_mode") || lone.is(Operation::clip) || lone.dtype() != DType::Int8)
    return none;
  const auto inverted = [](const Tensor& tensor) {
    return changed(tensor, [](double x) { return x + 128; });
  };
  for (Tensor& input : lone.inputs) {
    if (input.type.dtype == DType::Int8) input = inverted(input);
  }
  return lone.definition().gives(Role::index) ? result_of(lone) : inverted(result_of(lone));
}

Result table_moved(LoneOperator& lone, Index by, bool rotates) {
  return with_input(lone, Role::table, [&](const Tensor& table) {
    const Index size = table.type.shape.count();
    return made(table.type, [&](Index i) {
      return number_at(table, rotates ? (i + by) % size : std::clamp<Index>(i + by, 0, size - 1));
    });
  });
}

Result last_of_equals(LoneOperator& lone) {
  if (!lone.definition().gives(Role::index)) return none;
  const Tensor input = lone[Role::data];
  const Shape& shape = input.type.shape;
  const Index axis = lone.attributes.axis;
  static_cast<Tensor&>(lone[Role::data]) = made(input.type, [&](Index i) {
    Shape index = shape.index_of(i);
    index[axis] = shape[axis] - 1 - index[axis];
    return number_at(input, shape.offset_of(index));
  });
  return changed(result_of(lone),
                 [&](double at) { return static_cast<double>(shape[axis]) - 1 - at; });
}

constexpr auto selection_mistakes = std::to_array<Mistake>({
    {"equal if the operator is skipped",
     [](S& s) -> Result {
       const TensorType& type = s.outputs[0].type;
       if (s.inputs.empty() || s.dtype() != type.dtype ||
           s.inputs[0].type.shape.count() != type.shape.count())
         return none;
       return Tensor{type, s.inputs[0].data};
     }},
    {"equal with the inputs swapped",
     [](S& s) -> Result {
       const bool joins =
           s.inputs.size() > 1 && s.is(Family::movement) && s.definition().takes_list();
       const bool pairs_entries = s.inputs.size() == 2 && s.is(Family::shape);
       if (!s.definition().broadcasts() && !joins && !pairs_entries) return none;
       const Index first = s.definition().takes(Role::condition) ? 1 : 0;
       std::swap<Tensor>(s.inputs[first], s.inputs[first + 1]);
       return result_of(s);
     }},
    {"equal if the maximum starts at 0",
     [](S& s) -> Result {
       const bool runs_through_many = s.is(Family::window) || s.is(Family::reduction);
       if (!runs_through_many || !s.is(Operation::maximum) || s.definition().gives(Role::index))
         return none;
       return changed(result_of(s), [](double x) { return std::max(x, 0.); });
     }},
    {"equal if compared as unsigned", compared_as_unsigned},
    {"equal without the upper limit", [](S& s) { return without_limit(s, true); }},
    {"equal without the lower limit", [](S& s) { return without_limit(s, false); }},
    {"equal if the table's index is read as unsigned",
     [](S& s) { return table_moved(s, 128, true); }},
    {"equal with the next entry of the table", [](S& s) { return table_moved(s, 1, false); }},
    {"equal with the entry before in the table", [](S& s) { return table_moved(s, -1, false); }},
    {"equal if the last of equal elements wins", last_of_equals},
    {"equal with the other nan_mode",
     [](S& s) {
       return with_attribute(s, "nan_mode", [](auto& a) {
         a.nan_mode = a.nan_mode == NanMode::IGNORE ? NanMode::PROPAGATE : NanMode::IGNORE;
       });
     }},
    {"equal with the other resize mode",
     [](S& s) {
       return with_attribute(s, "mode", [](auto& a) {
         a.mode = a.mode == ResizeMode::NEAREST ? ResizeMode::BILINEAR : ResizeMode::NEAREST;
       });
     }},
    {"equal with ADD and SUB confused", [](S& s) { return as_other(s, Op::ADD, Op::SUB); }},
    {"equal with MAXIMUM and MINIMUM confused",
     [](S& s) { return as_other(s, Op::MAXIMUM, Op::MINIMUM); }},
    {"equal with GREATER and GREATER_EQUAL confused",
     [](S& s) { return as_other(s, Op::GREATER, Op::GREATER_EQUAL); }},
    {"equal with the arithmetic and the logical shift confused",
     [](S& s) { return as_other(s, Op::ARITHMETIC_RIGHT_SHIFT, Op::LOGICAL_RIGHT_SHIFT); }},
});

}  // namespace

std::span<const Mistake> in_selection() { return selection_mistakes; }

}  // namespace tosaref::mistakes
