#include "debug/diff/mistakes.h"

#include <cmath>

#include "debug/diff/device_tensors.h"
#include "quant/number_format.h"
#include "quant/scale.h"

namespace tosaref {
namespace {

using enum Op;
using Result = std::optional<Tensor>;
using S = Sketch;
using Names = std::initializer_list<std::string_view>;

constexpr std::nullopt_t none = std::nullopt;

Tensor result_of(const Sketch& sketch) { return sketch.run().front(); }

template <class Function>
Tensor made(const TensorType& type, Function value_at) {
  const Tensor tensor = Tensor::allocate(type);
  fill_with(tensor, value_at);
  return tensor;
}

template <class Change>
Tensor changed(const Tensor& tensor, Change change) {
  return made(tensor.type, [&](Index i) { return change(number_at(tensor, i)); });
}

/// Replaces the first input that has one of these names.
template <class Replace>
Result with_input(Sketch& sketch, Names names, Replace replace) {
  for (const std::string_view name : names) {
    if (Tensor* input = sketch.find(name)) {
      *input = replace(*input);
      return result_of(sketch);
    }
  }
  return none;
}

template <class Change>
Result with_values(Sketch& sketch, Names names, Change change) {
  return with_input(sketch, names, [&](const Tensor& input) { return changed(input, change); });
}

Result without(Sketch& sketch, Names names) {
  return with_values(sketch, names, [](double) { return 0; });
}

Result negated(Sketch& sketch, Names names) {
  return with_values(sketch, names, [](double x) { return -x; });
}

Tensor first_for_all(const Tensor& tensor) {
  return tensor_of(tensor.type, {number_at(tensor, 0)});
}

Result as_other(Sketch& sketch, Op one, Op other) {
  if (sketch.op != one && sketch.op != other) return none;
  sketch.attribute_table = sketch.op = sketch.op == one ? other : one;
  return result_of(sketch);
}

// Rounding and saturation.

Result under(Sketch& sketch, Rounding rounding) {
  if (sketch.op != RESCALE) return none;
  sketch.attributes.rounding_mode = rounding;
  return result_of(sketch);
}

/// The ways to drop the low bits of a product.
enum class Halves { as_asked, down, towards_zero, away_from_zero, to_even };

std::int64_t shifted(std::int64_t product, int shift, Halves halves) {
  const std::int64_t half = std::int64_t{1} << shift >> 1;
  const std::int64_t floor = product >> shift;
  const std::int64_t rest = product - (floor << shift);
  if (rest == 0 || halves == Halves::down) return floor;
  if (halves == Halves::towards_zero) return floor + (product < 0 ? 1 : 0);
  const bool tie_goes_up =
      halves == Halves::to_even ? floor % 2 != 0 : halves == Halves::as_asked || product > 0;
  return floor + (rest > half || (rest == half && tie_goes_up) ? 1 : 0);
}

Tensor rescaled(Sketch& sketch, Halves halves, bool wraps) {
  const Attributes& mode = sketch.attributes;
  const TensorType& type = sketch.outputs[0].type;
  const Tensor& input = sketch["input"];
  const std::vector<double> multipliers = numbers_of(sketch["multiplier"]);
  const std::vector<double> shifts = numbers_of(sketch["shift"]);
  const double input_zp = number_at(sketch["input_zp"], 0, mode.input_unsigned);
  const double output_zp = number_at(sketch["output_zp"], 0, mode.output_unsigned);
  const NumberFormat format = format_of(type.dtype);
  const double lowest = mode.output_unsigned ? 0 : format.lowest;
  return made(type, [&](Index i) {
    const Index c = i % std::ssize(multipliers);
    const Scale scale{static_cast<Int32>(multipliers[c]), static_cast<int>(shifts[c])};
    const auto value =
        static_cast<std::int64_t>(number_at(input, i, mode.input_unsigned) - input_zp);
    const std::int64_t scaled =
        halves == Halves::as_asked && mode.scale32
            ? apply_scale_32(static_cast<Int32>(value), scale, mode.rounding_mode)
            : shifted(value * scale.multiplier, scale.shift, halves);
    const double result = static_cast<double>(scaled) + output_zp;
    return wraps ? result : std::clamp(result, lowest, lowest + format.highest - format.lowest);
  });
}

double rounded(double value, Halves halves) {
  switch (halves) {
    case Halves::down: return std::floor(value);
    case Halves::towards_zero: return std::trunc(value);
    case Halves::away_from_zero: return std::round(value);
    default: return std::rint(value);
  }
}

/// Integer means, by true division.
Tensor averaged(Sketch& sketch, Halves halves) {
  const double input_zp = number_at(sketch["input_zp"], 0);
  const double output_zp = number_at(sketch["output_zp"], 0);
  const TensorType type = sketch.outputs[0].type;
  const Tensor input = sketch["input"];
  // fp32 holds these sums exactly, and its quotient falls on the same side of each half.
  const Tensor zero = tensor_of({DType::Fp32, {1}}, {0});
  Attributes window = sketch.attributes;
  window.acc_type = DType::Fp32;
  const Tensor centred = made({DType::Fp32, input.type.shape},
                              [&](Index i) { return number_at(input, i) - input_zp; });
  const Tensor means =
      result_of(Sketch(AVG_POOL2D, {centred, zero, zero}, {{DType::Fp32, type.shape}}, window));
  const NumberFormat format = format_of(type.dtype);
  return made(type, [&](Index i) {
    return std::clamp(rounded(number_at(means, i), halves) + output_zp, format.lowest,
                      format.highest);
  });
}

Result truncated(const Sketch& sketch) {
  if (sketch.accuracy().mode == Accuracy::exact) return none;
  const Tensor precise = sketch.run_precisely().outputs.front();
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return made(sketch.outputs[0].type, [&](Index i) {
    const double exact = number_at(precise, i);
    return std::isnormal(exact) ? std::trunc(exact / format.ulp(exact)) * format.ulp(exact) : exact;
  });
}

Result rounding(Sketch& sketch, Halves halves) {
  const TensorType& type = sketch.outputs[0].type;
  if (is_floating_point(type.dtype))
    return halves == Halves::towards_zero ? truncated(sketch) : none;
  if (sketch.op == RESCALE) return rescaled(sketch, halves, false);
  if (sketch.op == AVG_POOL2D) return averaged(sketch, halves);
  if (sketch.op == CAST && is_floating_point(sketch.dtype()))
    return with_values(sketch, {"input"}, [&](double x) { return rounded(x, halves); });
  if (sketch.op != MUL) return none;
  const auto shift = static_cast<int>(number_at(sketch["shift"], 0));
  if (shift == 0 || shift > 62) return none;

  // The inputs, each broadcast to the output's shape.
  const auto spread = [&](const Tensor& input) {
    return result_of(Sketch(ADD, {input, tensor_of(type, {0})}, {type}, {}));
  };
  const Tensor a = spread(sketch["input1"]);
  const Tensor b = spread(sketch["input2"]);
  return made(type, [&](Index i) {
    return shifted(std::int64_t{a.data.as<Int32>()[i]} * b.data.as<Int32>()[i], shift, halves);
  });
}

Result wrapped(Sketch& sketch) {
  const TensorType& type = sketch.outputs[0].type;
  if (is_floating_point(type.dtype) || type.dtype == DType::Bool) return none;
  if (sketch.op == RESCALE) return rescaled(sketch, Halves::as_asked, true);
  const Tensor& input = sketch.inputs.front();
  if (sketch.op == CAST) {
    return made(type, [&](Index i) {
      const double whole = std::rint(number_at(input, i));
      return std::isfinite(whole) ? std::fmod(whole, 0x1p32) : 0;
    });
  }
  if (sketch.op != NEGATE) return none;
  const double zero_points = number_at(sketch["input1_zp"], 0) + number_at(sketch["output_zp"], 0);
  return changed(input, [&](double x) { return zero_points - x; });
}

/// The sum may then wrap or saturate. This takes it to saturate.
Result clipped_early(Sketch& sketch) {
  if (sketch.op != RESCALE && sketch.op != AVG_POOL2D) return none;
  const double zero_point = number_at(sketch["output_zp"], 0);
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return changed(without(sketch, {"output_zp"}).value(), [&](double x) {
    return std::clamp(x + zero_point, format.lowest, format.highest);
  });
}

Result saturated(Sketch& sketch) {
  if (sketch.op != CAST) return none;
  const NumberFormat format = format_of(sketch.outputs[0].type.dtype);
  return with_values(sketch, {"input"},
                     [&](double x) { return std::clamp(x, format.lowest, format.highest); });
}

// Sums of products.

bool sums_products(const Sketch& sketch) {
  return sketch.op == MATMUL || std::ranges::count(sketch.inputs, "weight", &S::Slot::name) > 0;
}

template <class Narrow>
Result with_narrow_sum(Sketch& sketch, DType usual, Narrow narrow) {
  if (!sums_products(sketch) || sketch.outputs[0].type.dtype != usual) return none;
  return changed(result_of(sketch), narrow);
}

Result with_operands_in(Sketch& sketch, DType narrow) {
  if (!sums_products(sketch) || sketch.dtype() != DType::Fp32) return none;
  for (Tensor& input : std::span(sketch.inputs).first(2)) {
    const Tensor stored =
        made({narrow, input.type.shape}, [&](Index i) { return number_at(input, i); });
    input = made(input.type, [&](Index i) { return number_at(stored, i); });
  }
  return result_of(sketch);
}

Result kernel_flipped(Sketch& sketch) {
  const Index first_axis = sketch.op == DEPTHWISE_CONV2D ? 0 : 1;
  return with_input(sketch, {"weight"}, [&](const Tensor& weight) {
    const Shape& shape = weight.type.shape;
    return made(weight.type, [&](Index i) {
      Shape index = shape.index_of(i);
      for (Index axis : range(first_axis, first_axis + shape.rank() - 2))
        index[axis] = shape[axis] - 1 - index[axis];
      return number_at(weight, shape.offset_of(index));
    });
  });
}

/// Takes an input's memory as if it held these axes in that order.
Result misread(Sketch& sketch, std::string_view name, const Shape& perms) {
  const Tensor* input = sketch.find(name);
  if (input == nullptr || input->type.shape.rank() != perms.rank()) return none;
  return with_input(sketch, {name}, [&](const Tensor& stored) {
    return Layout{"", perms}.undo(stored.data, stored.type);
  });
}

// Padding.

/// Makes the padding part of the input, so that the operator takes it for data.
Result padded_with(Sketch& sketch, double value) {
  if (!sketch.has_attribute("pad")) return none;
  Shape& pad = sketch.attributes.pad;
  Tensor& input = sketch["input"];
  Shape padding{0, 0, 0, 0};
  padding.insert(padding.begin() + 2, pad.begin(), pad.end());
  Sketch step(PAD, {input, shape_of(padding), tensor_of({input.type.dtype, {1}}, {value})},
              {input.type}, {});
  step.fit_outputs();
  input = result_of(step);
  pad = Shape(pad.size());
  return result_of(sketch);
}

Result padding_swapped(Sketch& sketch) {
  const auto swapped = [](Shape pairs) {
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) std::swap(pairs[i], pairs[i + 1]);
    return pairs;
  };
  if (sketch.op == PAD) {
    const std::vector<double> entries = numbers_of(sketch["padding"]);
    sketch.set_entries("padding", swapped({entries.begin(), entries.end()}));
  } else if (sketch.has_attribute("pad") || sketch.has_attribute("out_pad")) {
    sketch.attributes.pad = swapped(sketch.attributes.pad);
    sketch.attributes.out_pad = swapped(sketch.attributes.out_pad);
  } else {
    return none;
  }
  return result_of(sketch);
}

// Others.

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
  for (Tensor& input : sketch.inputs) input = inverted(input);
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

Result inverse_permutation(Sketch& sketch) {
  if (sketch.op != TRANSPOSE) return none;
  const Shape& perms = sketch.attributes.perms;
  Shape inverse(perms.size());
  for (Index i : range(perms.rank())) inverse[perms[i]] = i;
  return Tensor{sketch.outputs[0].type, transposed(sketch.inputs.front(), inverse).data};
}

template <class Change>
Result with_attribute(Sketch& sketch, std::string_view name, Change change) {
  if (!sketch.has_attribute(name)) return none;
  change(sketch.attributes);
  return result_of(sketch);
}

const Names input_zero_points{"input_zp", "input1_zp", "A_zp"};
const Names weight_zero_points{"weight_zp", "B_zp"};

constexpr auto mistakes = std::to_array<Mistake>({
    {"equal under DOUBLE_ROUND", [](S& s) { return under(s, Rounding::twice); }, true},
    {"equal under SINGLE_ROUND", [](S& s) { return under(s, Rounding::single); }, true},
    {"equal if truncated downwards, not rounded", [](S& s) { return rounding(s, Halves::down); }, true},
    {"equal if truncated towards zero, not rounded",
     [](S& s) { return rounding(s, Halves::towards_zero); }},
    {"equal if halves round away from zero",
     [](S& s) { return rounding(s, Halves::away_from_zero); }, true},
    {"equal if halves round to even", [](S& s) { return rounding(s, Halves::to_even); }, true},
    {"equal under INEXACT_ROUND", [](S& s) { return under(s, Rounding::inexact); }},
    {"equal if wrapped, not saturated", wrapped},
    {"equal if saturated, not wrapped", saturated},
    {"equal if clipped before the output zero point is added", clipped_early},
    {"equal if saturated at -127",
     [](S& s) -> Result {
       if (s.op != RESCALE || s.outputs[0].type.dtype != DType::Int8) return none;
       return changed(result_of(s), [](double x) { return std::max(x, -127.); });
     }},
    {"equal with the other value of `round`",
     [](S& s) { return with_attribute(s, "round", [](auto& a) { a.round = !a.round; }); }},

    {"equal without the input zero point", [](S& s) { return without(s, input_zero_points); }},
    {"equal without the weight zero point", [](S& s) { return without(s, weight_zero_points); }},
    {"equal without the output zero point", [](S& s) { return without(s, {"output_zp"}); }},
    {"equal if the input zero point has the wrong sign",
     [](S& s) { return negated(s, input_zero_points); }},
    {"equal if the weight zero point has the wrong sign",
     [](S& s) { return negated(s, weight_zero_points); }},
    {"equal if the output zero point has the wrong sign",
     [](S& s) { return negated(s, {"output_zp"}); }},
    {"equal if the input is read with the other signedness",
     [](S& s) {
       return with_attribute(s, "input_unsigned",
                             [](auto& a) { a.input_unsigned = !a.input_unsigned; });
     }},

    {"equal with the first channel's scale for all",
     [](S& s) -> Result {
       if (s.op != RESCALE) return none;
       static_cast<Tensor&>(s["shift"]) = first_for_all(s["shift"]);
       return with_input(s, {"multiplier"}, first_for_all);
     }},
    {"equal with a shift that is one too large",
     [](S& s) { return with_values(s, {"shift"}, [](double x) { return x + 1; }); }},
    {"equal with a shift that is one too small",
     [](S& s) { return with_values(s, {"shift"}, [](double x) { return x - 1; }); }},
    {"equal with the multiplier cut to 16 bits",
     [](S& s) {
       return with_values(s, {"multiplier"}, [](double x) { return x - std::fmod(x, 65536); });
     }},

    {"equal without the bias", [](S& s) { return without(s, {"bias"}); }},
    {"equal if the bias is added twice",
     [](S& s) { return with_values(s, {"bias"}, [](double x) { return 2 * x; }); }},
    {"equal with the first channel's bias for all",
     [](S& s) { return with_input(s, {"bias"}, first_for_all); }},
    {"equal if the sum is wrapped to 16 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int32,
                              [](double x) { return truncate_to<Int16>(static_cast<Index>(x)); });
     }},
    {"equal if the sum is saturated to 16 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int32,
                              [](double x) { return saturate_to<Int16>(static_cast<Index>(x)); });
     }},
    {"equal if the sum is wrapped to 32 bits",
     [](S& s) {
       return with_narrow_sum(s, DType::Int48,
                              [](double x) { return truncate_to<Int32>(static_cast<Index>(x)); });
     }},
    {"equal with an fp16 accumulator",
     [](S& s) { return with_attribute(s, "acc_type", [](auto& a) { a.acc_type = DType::Fp16; }); }},
    {"equal with the operands rounded to bf16", [](S& s) { return with_operands_in(s, DType::Bf16); }},
    {"equal with the operands rounded to fp16", [](S& s) { return with_operands_in(s, DType::Fp16); }},

    {"equal if padding is counted",
     [](S& s) { return s.op == AVG_POOL2D ? padded_with(s, number_at(s["input_zp"], 0)) : none; }, true},
    {"equal if padded with 0",
     [](S& s) { return s.op == PAD ? without(s, {"pad_const"}) : padded_with(s, 0); }, true},
    {"equal with the padding on the other side", padding_swapped},

    {"equal with the kernel flipped", kernel_flipped},
    {"equal with the kernel's rows and columns swapped",
     [](S& s) {
       return misread(s, "weight", s.op == DEPTHWISE_CONV2D ? Shape{1, 0, 2, 3} : Shape{0, 2, 1, 3});
     }},
    {"equal if the weights are read as OIHW", [](S& s) { return misread(s, "weight", {0, 3, 1, 2}); }},
    {"equal if the weights are stored as OIHW",
     [](S& s) -> Result {
       if (s.op != CONV2D) return none;
       return with_input(s, {"weight"}, [](const Tensor& weight) {
         return Tensor{weight.type, transposed(weight, {0, 3, 1, 2}).data};
       });
     }},
    {"equal if the weights are read as HWIO", [](S& s) { return misread(s, "weight", {1, 2, 3, 0}); }},
    {"equal if the input is read as NCHW", [](S& s) { return misread(s, "input", {0, 3, 1, 2}); }},
    {"equal if the result is written as NCHW",
     [](S& s) -> Result {
       if (s.outputs[0].type.shape.rank() != 4) return none;
       return Tensor{s.outputs[0].type, transposed(result_of(s), {0, 3, 1, 2}).data};
     }},
    {"equal if B is read transposed", [](S& s) { return misread(s, "B", {0, 2, 1}); }},
    {"equal with the inverse permutation", inverse_permutation},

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
       if (s.op != MAX_POOL2D && s.op != REDUCE_MAX) return none;
       return changed(result_of(s), [](double x) { return std::max(x, 0.); });
     }},
    {"equal if compared as unsigned", compared_as_unsigned},
    {"equal without the upper limit", [](S& s) { return without_limit(s, true); }},
    {"equal without the lower limit", [](S& s) { return without_limit(s, false); }},
    {"equal if the table's index is read as unsigned", [](S& s) { return table_moved(s, 128, true); }},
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

std::span<const Mistake> usual_mistakes() { return mistakes; }

}  // namespace tosaref
