// Mistakes in choosing among elements, inputs, modes and operators.

#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"

namespace tosaref::mistakes {
namespace {

Result as_other(Sketch& sketch, Op one, Op other) {
  if (sketch.op != one && sketch.op != other) return none;
  sketch.attribute_table = sketch.op = sketch.op == one ? other : one;
  return result_of(sketch);
}

Result without_limit(Sketch& sketch, bool is_upper) {
  if (sketch.op != CLAMP) return none;
  const NumberFormat format = format_of(sketch.dtype());
  const Tensor limit =
      tensor_of({sketch.dtype(), {1}}, {is_upper ? format.highest : format.lowest});
  (is_upper ? sketch.attributes.max_val : sketch.attributes.min_val)
      .assign(limit.data.bytes().begin(), limit.data.bytes().end());
  return result_of(sketch);
}

/// With the top bit inverted, signed order is unsigned order.
Result compared_as_unsigned(Sketch& sketch) {
  if (!sketch.has_attribute("nan_mode") || sketch.op == CLAMP || sketch.dtype() != DType::Int8)
    return none;
  const auto inverted = [](const Tensor& tensor) {
    return changed(tensor, [](double x) { return x + 128; });
  };
  for (Tensor& input : sketch.inputs) {
    if (input.type.dtype == DType::Int8) input = inverted(input);
  }
  return sketch.op == ARGMAX ? result_of(sketch) : inverted(result_of(sketch));
}

Result table_moved(Sketch& sketch, Index by, bool rotates) {
  return with_input(sketch, {"table"}, [&](const Tensor& table) {
    const Index size = table.type.shape.count();
    return made(table.type, [&](Index i) {
      return number_at(table, rotates ? (i + by) % size : std::clamp<Index>(i + by, 0, size - 1));
    });
  });
}

Result last_of_equals(Sketch& sketch) {
  if (sketch.op != ARGMAX) return none;
  const Tensor input = sketch["input"];
  const Shape& shape = input.type.shape;
  const Index axis = sketch.attributes.axis;
  static_cast<Tensor&>(sketch["input"]) = made(input.type, [&](Index i) {
    Shape index = shape.index_of(i);
    index[axis] = shape[axis] - 1 - index[axis];
    return number_at(input, shape.offset_of(index));
  });
  return changed(result_of(sketch),
                 [&](double at) { return static_cast<double>(shape[axis]) - 1 - at; });
}

constexpr auto all = std::to_array<Mistake>({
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
       if (s.inputs.size() < 2 || (s.find("input2") == nullptr && s.op != CONCAT)) return none;
       const Index first = s.op == SELECT ? 1 : 0;
       std::swap<Tensor>(s.inputs[first], s.inputs[first + 1]);
       return result_of(s);
     }},
    {"equal if the maximum starts at 0",
     [](S& s) -> Result {
       if (s.op != MAX_POOL2D && s.op != MAX_POOL2D_ADAPTIVE && s.op != REDUCE_MAX) return none;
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
         a.nan_mode = a.nan_mode == NanMode::ignore ? NanMode::propagate : NanMode::ignore;
       });
     }},
    {"equal with the other resize mode",
     [](S& s) {
       return with_attribute(s, "mode", [](auto& a) {
         a.mode = a.mode == ResizeMode::nearest ? ResizeMode::bilinear : ResizeMode::nearest;
       });
     }},
    {"equal with ADD and SUB confused", [](S& s) { return as_other(s, ADD, SUB); }},
    {"equal with MAXIMUM and MINIMUM confused", [](S& s) { return as_other(s, MAXIMUM, MINIMUM); }},
    {"equal with GREATER and GREATER_EQUAL confused",
     [](S& s) { return as_other(s, GREATER, GREATER_EQUAL); }},
    {"equal with the arithmetic and the logical shift confused",
     [](S& s) { return as_other(s, ARITHMETIC_RIGHT_SHIFT, LOGICAL_RIGHT_SHIFT); }},
});

}  // namespace

std::span<const Mistake> in_selection() { return all; }

}  // namespace tosaref::mistakes
