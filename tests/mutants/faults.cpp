// Devices with one plausible fault each. The quick suite must fail every one.
#include <algorithm>

#include "core/planes.h"
#include "core/text.h"
#include "debug/diff/layout.h"
#include "debug/diff/mistakes/sums.h"
#include "tests/mutants/mutant.h"
#include "verif/requirement.h"

namespace tosaref::mistakes {
namespace {

using enum Op;
using Make = std::function<Result(S&)>;

/// One of the mistakes that `diff` names, in one operator.
Mutant usual(Op op, std::string_view cause, std::string only = "") {
  const auto mistake = std::ranges::find_if(
      usual_mistakes(), [&](const Mistake& each) { return each.cause.ends_with(cause); });
  if (mistake == usual_mistakes().end())
    throw std::logic_error(fmt::format("no mistake ends in '{}'", cause));
  std::string name = lower_case(fmt::format("{}:{}:{}", op, only, cause));
  std::ranges::replace_if(
      name, [](char letter) { return std::isalnum(letter) == 0 && letter != ':'; }, '_');
  return {name, {op}, mistake->make, std::move(only)};
}

Mutant own(Op op, std::string_view name, Make make, std::string only = "") {
  return {lower_case(fmt::format("{}:{}", op, name)), {op}, std::move(make), std::move(only)};
}

Mutant in_graph(Op op, std::string_view name, const std::function<void(Region&, Node&)>& change) {
  const auto edit = [=](Graph& graph) {
    for (Region& region : graph.regions) {
      for (Node& node : region.nodes) {
        if (node.op == op) change(region, node);
      }
    }
  };
  return {.name = lower_case(fmt::format("{}:{}", op, name)), .operators = {op}, .edit = edit};
}

Mutant as(Op op, Op other) {
  return in_graph(op, fmt::format("as_{}", other),
                  [=](Region&, Node& node) { node.op = node.attribute_table = other; });
}

template <class Change>
Make results(Change change) {
  return [=](S& s) { return changed(result_of(s), change); };
}

template <class Change>
Make inputs(Role role, Change change) {
  return [=](S& s) { return with_values(s, role, change); };
}

template <class Change>
Make attribute(std::string_view name, Change change) {
  return [=](S& s) { return with_attribute(s, name, change); };
}

/// change(input, result), for an operator on one tensor.
template <class Change>
Make pairs(Change change) {
  return [=](S& s) {
    const Tensor result = result_of(s);
    return made(result.type,
                [&](Index i) { return change(number_at(s.inputs[0], i), number_at(result, i)); });
  };
}

Make ulps_high(double count) {
  return [=](S& s) {
    const DType dtype = s.outputs[0].type.dtype;
    return changed(result_of(s), [&](double x) {
      return narrowed(dtype, x, [&](double ulps) { return ulps + count; });
    });
  };
}

/// Sums only the terms that `counts` picks by their position and their number.
template <class Counts>
Make only_terms(Counts counts) {
  return [=](S& s) {
    return with_sums(s, [&](std::span<const Term> terms, double sum) {
      for (Index k : range(std::ssize(terms)))
        sum += counts(k, std::ssize(terms)) ? terms[k].value * terms[k].weight : 0;
      return sum;
    });
  };
}

Result without_last_on_axis(S& s, double neutral) {
  const Shape shape = s.inputs[0].type.shape;
  return with_input(s, Role::data, [&](const Tensor& input) {
    return made(input.type, [&](Index i) {
      const Index at = shape.index_of(i)[s.attributes.axis];
      return at > 0 && at == shape[s.attributes.axis] - 1 ? neutral : number_at(input, i);
    });
  });
}

Result first_batch_for_all(S& s, Role role) {
  return with_input(s, role, [](const Tensor& input) {
    return made(input.type, [&](Index i) {
      return number_at(input, i % input.type.shape.count(1, input.type.shape.rank()));
    });
  });
}

Result reversed_result(S& s) {
  Tensor result = result_of(s);
  return result.type.shape.empty() ? none : Result(reversed(result, result.type.shape.rank() - 1));
}

/// Leaves the last element of a tensor of more than one vector unwritten.
Result without_tail(S& s) {
  Tensor result = result_of(s);
  if (const Index count = result.type.shape.count(); count > 16 && count % 16 != 0)
    store_number(result, count - 1, 0);
  return result;
}

Result with_scales_times(S& s, double factor) {
  if (!is_block_scaled(s.outputs[0].type.dtype)) return none;
  Planes planes = split_planes(result_of(s));
  const NumberFormat format = format_of(planes.values.type.dtype);
  planes.scales = changed(planes.scales, [&](double scale) { return scale * factor; });
  planes.values = changed(planes.values, [&](double x) {
    return std::clamp(x / factor, format.lowest, format.highest);
  });
  return join_planes(planes);
}

std::vector<Mutant> in_products() {
  const auto all_but_last = [](Index k, Index count) { return k < count - 1 || count == 1; };
  return {
      usual(CONV2D, "without the input zero point", "int8"),
      usual(CONV2D, "the weight zero point has the wrong sign", "int8"),
      usual(CONV2D, "padded with 0", "int8"),
      usual(CONV2D, "padding on the other side", "int8"),
      usual(CONV2D, "the kernel flipped", "int16"),
      usual(CONV2D, "read as OIHW", "int8"),
      usual(CONV2D, "the first channel's bias for all", "int8"),
      usual(CONV2D, "saturates at 16 bits in each step", "int8"),
      usual(CONV2D, "wrapped to 32 bits", "int16"),
      usual(CONV2D, "without the bias", "conv2d_fp32_fp32"),
      usual(CONV2D, "the bias is added twice", "conv2d_bf16_bf16"),
      usual(CONV2D, "an fp16 accumulator", "conv2d_fp16_fp16_fp16_fp32"),
      usual(CONV2D, "operands rounded to fp16", "conv2d_fp32_fp32"),
      usual(CONV2D, "without the scales of the blocks", "conv2d_bs32_fp8ue8m0_fp4e2m1_fp16"),
      own(CONV2D, "first_term_dropped", only_terms([](Index k, Index) { return k > 0; }), "int4"),
      usual(CONV3D, "without the bias", "int8"),
      usual(CONV3D, "the kernel flipped", "conv3d_fp16_fp16"),
      own(CONV3D, "last_term_dropped", only_terms(all_but_last), "conv3d_fp8e5m2_fp8e5m2"),
      usual(DEPTHWISE_CONV2D, "without the weight zero point"),
      usual(DEPTHWISE_CONV2D, "rows and columns swapped", "int8"),
      usual(DEPTHWISE_CONV2D, "without the bias", "fp8e4m3_fp8e4m3_fp32"),
      own(DEPTHWISE_CONV2D, "only_the_bias_in_set_1",
          only_terms([](Index, Index) { return false; }), "fp8e4m3_fp8e4m3_fp32_fp32_set1"),
      usual(TRANSPOSE_CONV2D, "the kernel flipped", "int8"),
      usual(TRANSPOSE_CONV2D, "padding on the other side", "conv2d_fp32_fp32"),
      usual(MATMUL, "B is read transposed", "int8"),
      usual(MATMUL, "wrapped to 32 bits", "int16"),
      usual(MATMUL, "operands rounded to bf16", "fp32_fp32"),
      usual(MATMUL, "fp8e4m3 is read as fp8e5m2", "fp8e4m3"),
      own(MATMUL, "only_64_terms", only_terms([](Index k, Index) { return k < 64; }), "int8"),
      own(
          MATMUL, "first_batch_for_all", [](S& s) { return first_batch_for_all(s, Role::weight); },
          "bf16"),
      own(MATMUL, "nan_as_zero", inputs(Role::data, [](double x) { return std::isnan(x) ? 0 : x; }),
          "fp16_fp16"),
      usual(MATMUL_T, "without the input zero point", "int8"),
      usual(MATMUL_T, "first scale of each row for all its blocks",
            "matmul_t_bs32_fp8ue8m0_mxint8"),
      usual(MATMUL_T, "read from a byte's high bits", "matmul_t_bs32_fp8ue8m0_fp4e2m1"),
      usual(MATMUL_T, "fp6e2m3 is read as fp6e3m2", "matmul_t_bs32_fp8ue8m0_fp6e2m3"),
  };
}

std::vector<Mutant> in_windows_and_reductions() {
  const auto nan_as_lowest = [](double x) { return std::isnan(x) ? -INFINITY : x; };
  return {
      usual(AVG_POOL2D, "padding is counted", "int8"),
      usual(AVG_POOL2D, "padding is counted", "fp8e4m3"),
      usual(AVG_POOL2D, "truncated towards zero, not rounded", "int16"),
      usual(AVG_POOL2D, "halves round to even", "int8"),
      usual(AVG_POOL2D, "without the output zero point"),
      usual(AVG_POOL2D, "clipped before the output zero point is added"),
      usual(AVG_POOL2D_ADAPTIVE, "padding on the other side"),
      usual(MAX_POOL2D, "padded with 0"),
      usual(MAX_POOL2D, "the maximum starts at 0", "fp16"),
      usual(MAX_POOL2D, "compared as unsigned"),
      usual(MAX_POOL2D, "the other nan_mode"),
      usual(MAX_POOL2D_ADAPTIVE, "the maximum starts at 0"),
      usual(ARGMAX, "the last of equal elements wins"),
      usual(ARGMAX, "the other nan_mode"),
      usual(ARGMIN, "compared as unsigned"),
      usual(REDUCE_MAX, "the maximum starts at 0"),
      own(REDUCE_MAX, "starts_at_minus_infinity",
          [=](S& s) {
            return s.attributes.nan_mode == NanMode::IGNORE
                       ? Result(changed(result_of(s), nan_as_lowest))
                       : none;
          }),
      own(REDUCE_MIN, "starts_at_0", results([](double x) { return std::min(x, 0.0); })),
      own(
          REDUCE_SUM, "last_dropped", [](S& s) { return without_last_on_axis(s, 0); }, "bf16"),
      own(REDUCE_SUM, "inputs_in_bf16",
          inputs(Role::data, [](double x) { return rounded_to(DType::Bf16, x); }), "fp32_fp32"),
      own(REDUCE_PRODUCT, "sign_lost", results([](double x) { return std::fabs(x); })),
      own(REDUCE_PRODUCT, "last_dropped", [](S& s) { return without_last_on_axis(s, 1); }),
      own(REDUCE_ALL, "last_dropped", [](S& s) { return without_last_on_axis(s, 1); }),
      own(REDUCE_ANY, "last_dropped", [](S& s) { return without_last_on_axis(s, 0); }),
      usual(RESIZE, "the other resize mode", "fp16"),
      own(
          RESIZE, "offset_ignored",
          [](S& s) {
            const Shape border{std::llround(number_at(s["border"], 0) - number_at(s["offset"], 0)),
                               std::llround(number_at(s["border"], 1) - number_at(s["offset"], 1))};
            return s.set_entries("border", border), s.set_entries("offset", {0, 0}), result_of(s);
          },
          "int8"),
      own(FFT2D, "inverse_ignored", attribute("inverse", [](auto& a) { a.inverse = false; })),
      own(FFT2D, "inverse_scaled",
          [](S& s) {
            const auto count = static_cast<double>(s.inputs[0].type.shape.count(1, 3));
            return s.attributes.inverse
                       ? Result(changed(result_of(s), [&](double x) { return x / count; }))
                       : none;
          }),
      own(RFFT2D, "inputs_in_fp16",
          inputs(Role::data,
                 [](double x) {
                   return narrowed(DType::Fp16, x, [](double ulps) { return std::rint(ulps); });
                 }),
          "set"),
  };
}

std::vector<Mutant> in_integer_arithmetic() {
  return {
      usual(RESCALE, "under DOUBLE_ROUND"),
      usual(RESCALE, "under SINGLE_ROUND"),
      usual(RESCALE, "under INEXACT_ROUND"),
      usual(RESCALE, "truncated downwards, not rounded"),
      usual(RESCALE, "halves round away from zero"),
      usual(RESCALE, "wrapped, not saturated"),
      usual(RESCALE, "saturated at -127"),
      usual(RESCALE, "clipped before the output zero point is added"),
      usual(RESCALE, "the first channel's scale for all"),
      usual(RESCALE, "the multiplier cut to 16 bits"),
      usual(RESCALE, "the other signedness"),
      usual(MUL, "halves round to even", "int32"),
      usual(MUL, "a shift that is one too large"),
      usual(ADD, "the inputs are cut to 32 bits"),
      usual(SUB, "the inputs swapped"),
      usual(NEGATE, "without the output zero point"),
      usual(NEGATE, "wrapped, not saturated"),
      usual(ARITHMETIC_RIGHT_SHIFT, "the other value of `round`"),
      usual(LOGICAL_RIGHT_SHIFT, "the logical shift confused"),
      usual(TABLE, "index is read as unsigned", "int8"),
      usual(TABLE, "the next entry of the table", "int16"),
      own(TABLE, "no_interpolation",
          inputs(Role::data, [](double x) { return 128 * std::floor(x / 128); }), "int16"),
      own(
          INTDIV, "rounds_down",
          [](S& s) {
            const TensorType& type = s.outputs[0].type;
            const auto operand = [&](Index input, Index i) {
              return number_at(s.inputs[input],
                               broadcast_offset(type.shape, i, s.inputs[input].type.shape));
            };
            return made(type, [&](Index i) { return std::floor(operand(0, i) / operand(1, i)); });
          },
          "int32"),
      own(CLZ, "of_zero_is_0", pairs([](double x, double y) { return x == 0 ? 0 : y; })),
      own(LOGICAL_LEFT_SHIFT, "amount_in_four_bits",
          inputs(Role::shift_amount, [](double x) { return std::fmod(x, 16); })),
      usual(BITWISE_NOT, "the inputs are cut to 32 bits"),
      as(BITWISE_OR, BITWISE_XOR),
      own(BITWISE_AND, "tail_unwritten", without_tail),
      as(LOGICAL_XOR, LOGICAL_OR),
      usual(LOGICAL_NOT, "the operator is skipped"),
      usual(CAST, "saturated, not wrapped", "cast_int32_int8"),
      usual(CAST, "the other signedness", "cast_int16_fp32"),
  };
}

std::vector<Mutant> in_float_arithmetic() {
  const auto positive_zero = [](double x) { return x == 0 ? 0 : x; };
  return {
      usual(ADD, "truncated towards zero, not rounded", "fp16"),
      usual(MUL, "truncated towards zero, not rounded", "fp32"),
      own(SUB, "saturates", results([](double x) { return std::clamp(x, -65504.0, 65504.0); }),
          "fp16"),
      usual(MAXIMUM, "the other nan_mode"),
      usual(MINIMUM, "MAXIMUM and MINIMUM confused"),
      usual(CLAMP, "without the lower limit"),
      usual(CLAMP, "the other nan_mode"),
      usual(SELECT, "the inputs swapped"),
      usual(GREATER, "GREATER_EQUAL confused", "fp32"),
      own(GREATER_EQUAL, "nan_as_infinity",
          inputs(Role::data, [](double x) { return std::isnan(x) ? INFINITY : x; })),
      own(EQUAL, "zeros_differ",
          inputs(Role::data, [](double x) { return x == 0 && std::signbit(x) ? -0x1p-13 : x; }),
          "fp16"),
      own(ABS, "keeps_minus_zero", pairs([](double x, double y) { return x == 0 ? x : y; })),
      own(NEGATE, "subtracts_from_zero", results(positive_zero)),
      own(CEIL, "through_int32",
          inputs(Role::data,
                 [](double x) { return std::isfinite(x) ? std::clamp(x, -0x1p31, 0x1p31) : x; })),
      own(FLOOR, "truncates", in_fp32([](float x) { return std::trunc(x); })),
      own(EXP, "six_ulps_high", ulps_high(6)),
      own(EXP, "stops_at_20",
          inputs(Role::data, [](double x) { return x > 20 && x < 80 ? 20 : x; })),
      own(LOG, "of_magnitude", inputs(Role::data, [](double x) { return std::fabs(x); })),
      own(RECIPROCAL, "two_ulps_high", ulps_high(2)),
      own(RSQRT, "of_minus_zero_is_positive", inputs(Role::data, positive_zero)),
      own(SIN, "through_bf16", results([](double x) { return truncated_to(DType::Bf16, x); }),
          "fp32"),
      own(COS, "no_range_reduction",
          inputs(Role::data,
                 [](double x) { return std::isfinite(x) ? std::clamp(x, -6.28, 6.28) : x; })),
      own(TANH, "of_infinity_is_nan",
          inputs(Role::data, [](double x) { return std::isinf(x) ? NAN : x; })),
      own(SIGMOID, "is_0_below_minus_10", pairs([](double x, double y) { return x < -10 ? 0 : y; }),
          "fp32"),
      own(ERF, "by_tanh",
          in_fp32([](float x) { return std::tanh(1.128379F * x + 0.100915F * x * x * x); }),
          "fp32"),
      own(POW, "in_bf16", results([](double x) { return rounded_to(DType::Bf16, x); }), "fp32"),
      usual(CAST, "halves round away from zero", "cast_fp32_int16"),
      usual(CAST, "truncated towards zero, not rounded", "cast_int32_fp32"),
      usual(CAST, "wrapped, not saturated", "cast_fp16_int8"),
      usual(CAST, "saturated, not wrapped", "cast_fp32_fp8e5m2"),
      usual(CAST, "saturated, not wrapped", "cast_fp16_fp8e4m3"),
      usual(CAST, "a scale's exponent has a bias of 128", "cast_bs32_fp8ue8m0_fp4e2m1"),
      own(CAST, "zero_loses_its_sign", results(positive_zero), "cast_fp32_bf16"),
      own(CAST, "largest_becomes_infinite",
          results([](double x) { return std::fabs(x) == 65504 ? x * INFINITY : x; }),
          "cast_fp32_fp16"),
      own(CAST, "fp8_subnormals_flushed",
          results([](double x) { return std::fabs(x) < 0x1p-6 ? x * 0 : x; }), "cast_fp32_fp8e4m3"),
      own(
          CAST, "scale_far_too_small", [](S& s) { return with_scales_times(s, 0x1p-20); },
          "cast_fp32_bs32_fp8ue8m0_mxint8"),
      own(
          CAST, "scale_four_times_too_large", [](S& s) { return with_scales_times(s, 4); },
          "cast_fp32_bs32_fp8ue8m0_fp6e2m3"),
  };
}

std::vector<Mutant> in_movement_and_control() {
  const auto change_attributes = [](auto change) {
    return [=](Region&, Node& node) {
      Attributes attributes = node.attributes();
      change(attributes);
      node.set_attributes(attributes);
    };
  };
  return {
      usual(PAD, "padded with 0"),
      usual(PAD, "padding on the other side"),
      usual(CONCAT, "the inputs swapped"),
      usual(TRANSPOSE, "the inverse permutation"),
      own(REVERSE, "always_the_first_axis", attribute("axis", [](auto& a) { a.axis = 0; })),
      own(SLICE, "starts_at_0", inputs(Role::start, [](double) { return 0; })),
      own(TILE, "tail_unwritten", without_tail),
      own(RESHAPE, "rows_reversed", reversed_result),
      own(IDENTITY, "nan_as_zero", results([](double x) { return std::isnan(x) ? 0 : x; }),
          "fp8e5m2"),
      own(GATHER, "first_indices_for_all",
          [](S& s) { return first_batch_for_all(s, Role::index); }),
      own(ROW_GATHER, "first_batch_for_all",
          [](S& s) { return first_batch_for_all(s, Role::data); }),
      own(SCATTER, "other_rows_zeroed", [](S& s) { return without(s, Role::data); }),
      in_graph(CONST, "loses_its_last_byte",
               [](Region& region, Node& node) {
                 Value& value = region.values[node.outputs.front()];
                 if (value.data.empty()) return;
                 value.data = Buffer::copy_of(value.data.bytes());
                 value.data.bytes().back() = {};
               }),
      as(DIV_CEIL_SHAPE, DIV_FLOOR_SHAPE),
      as(LOG2_FLOOR_SHAPE, LOG2_CEIL_SHAPE),
      as(MAX_SHAPE, MIN_SHAPE),
      in_graph(DIM, "always_the_first_axis", change_attributes([](Attributes& a) { a.axis = 0; })),
      in_graph(COND_IF, "never_else",
               change_attributes([](Attributes& a) { a.else_graph = a.then_graph; })),
      in_graph(COND_IF, "never_then",
               change_attributes([](Attributes& a) { a.then_graph = a.else_graph; })),
      {.name = "while_loop:one_iteration_too_many",
       .operators = {WHILE_LOOP},
       .edit =
           [](Graph& graph) {
             for (Region& region : graph.regions) {
               for (Node& node : region.nodes) {
                 if (region.name == "cond" && node.op == GREATER)
                   node.op = node.attribute_table = GREATER_EQUAL;
               }
             }
           }},
      in_graph(VARIABLE_WRITE, "is_dropped",
               [](Region& region, Node& node) {
                 Value unused{.type = region.values[node.outputs.front()].type};
                 unused.name = fmt::format("unused-{}", region.values.size());
                 region.values.push_back(unused);
                 node.op = node.attribute_table = IDENTITY;
                 node.outputs = {static_cast<ValueId>(region.values.size() - 1)};
               }),
      in_graph(VARIABLE_READ, "initial_value_ignored",
               [](Region& region, Node& node) {
                 Value& variable = region.values[node.inputs.front()];
                 variable.data = tensor_of(variable.type, {0}).data;
               }),
  };
}

}  // namespace

std::vector<Mutant> faults() {
  std::vector<Mutant> all;
  for (const auto kind : {in_products, in_windows_and_reductions, in_integer_arithmetic,
                          in_float_arithmetic, in_movement_and_control})
    std::ranges::move(kind(), std::back_inserter(all));
  return all;
}

}  // namespace tosaref::mistakes
