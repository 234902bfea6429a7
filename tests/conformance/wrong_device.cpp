// A device with one deliberate fault, for the suite to catch:
//
//     wrong_device FAULT desc.json OUTPUT_DIR
//
// Without arguments it lists each fault with its operator. "none" is a correct device, and so is
// "liberties", which differs from tosaref only as the specification allows.

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/sketch.h"
#include "conformance/coverage.h"
#include "quant/number_format.h"
#include "reference_model/check/check.h"
#include "reference_model/files/test_files.h"
#include "schema/graph/file.h"
#include "schema/tensor/npy.h"

namespace {

using namespace tosaref;
using enum Op;

Tensor result_of(const Sketch& sketch, bool is_precise = false) {
  const TestCase test = sketch.test_case();
  return Session(Model(test.graph, {.level = level_none, .precise = is_precise}))
      .run(test.inputs)
      .front();
}

template <class Change>
Tensor changed(const Tensor& tensor, Change change) {
  fill_with(tensor, [&](Index i) { return change(number_at(tensor, i)); });
  return tensor;
}

Tensor without(Sketch& sketch, std::string_view input) {
  changed(sketch[input], [](double) { return 0; });
  return result_of(sketch);
}

/// The fp64 result, put into the output's type by `narrow`.
template <class Narrow>
Tensor narrowed(const Sketch& sketch, Narrow narrow) {
  Tensor result = result_of(sketch);
  if (!is_floating_point(result.type.dtype)) return result;
  const Tensor precise = result_of(sketch, true);
  const NumberFormat format = format_of(result.type.dtype);
  fill_with(result, [&](Index i) {
    const double exact = number_at(precise, i);
    return std::isnormal(exact) ? narrow(exact / format.ulp(exact)) * format.ulp(exact) : exact;
  });
  return result;
}

Tensor padding_counted(Sketch& sketch) {
  Sketch pad(PAD, find_operator(PAD)->rows.front());
  const Shape& amounts = sketch.attributes.pad;
  static_cast<Tensor&>(pad["input1"]) = sketch["input"];
  static_cast<Tensor&>(pad["pad_const"]) = sketch["input_zp"];
  pad.set_entries("padding", {0, 0, amounts[0], amounts[1], amounts[2], amounts[3], 0, 0});
  pad.outputs[0].type.dtype = sketch.dtype();
  pad.fit_outputs();
  static_cast<Tensor&>(sketch["input"]) = result_of(pad);
  sketch.attributes.pad = Shape(4);
  return result_of(sketch);
}

Tensor kernel_flipped(Sketch& sketch) {
  std::vector<double> weights = numbers_of(sketch["weight"]);
  std::ranges::reverse(weights);
  Sketch::set(sketch["weight"], sketch["weight"].type.shape, weights);
  return result_of(sketch);
}

Tensor in_bf16(Sketch& sketch) {
  for (const Tensor& input : std::span(sketch.inputs).first(2)) {
    if (input.type.dtype != DType::Fp32) continue;
    changed(input, [](double x) { return number_at(tensor_of({DType::Bf16}, {x}), 0); });
  }
  return result_of(sketch);
}

/// Flushes subnormal inputs, and takes a mean as a sum of products with 1 / count.
Tensor with_liberties(Sketch& sketch) {
  const NumberFormat format = format_of(sketch.dtype());
  for (const Tensor& input : sketch.inputs) {
    changed(input,
            [&](double x) { return format.may_flush && std::fabs(x) < format.normal_min ? 0 : x; });
  }
  const Attributes& window = sketch.attributes;
  if (sketch.op != AVG_POOL2D || sketch.dtype() != DType::Fp32) return result_of(sketch);
  const Shape& sizes = sketch["input"].type.shape;
  const Tensor result = result_of(sketch);
  fill_with(result, [&](Index offset) {
    const Shape at = result.type.shape.index_of(offset);
    const auto under = [&](Index axis) {
      const Index first = at[axis + 1] * window.stride[axis] - window.pad[2 * axis];
      return range(std::max<Index>(first, 0),
                   std::min(first + window.kernel[axis], sizes[axis + 1]));
    };
    const float weight = 1 / static_cast<float>(under(0).size() * under(1).size());
    float sum = 0;
    for (Index y : under(0)) {
      for (Index x : under(1))
        sum += weight * static_cast<float>(
                            number_at(sketch["input"], sizes.offset_of({at[0], y, x, at[3]})));
    }
    return sum;
  });
  return result;
}

struct Fault {
  std::string_view name;
  Op op;
  Tensor (*run)(Sketch& sketch);
};

using S = Sketch;

constexpr std::array faults{
    Fault{"double_round_as_single", RESCALE,
          [](S& s) {
            if (s.attributes.rounding_mode == Rounding::DOUBLE_ROUND)
              s.attributes.rounding_mode = Rounding::SINGLE_ROUND;
            return result_of(s);
          }},
    Fault{"single_round_as_double", RESCALE,
          [](S& s) {
            if (s.attributes.rounding_mode == Rounding::SINGLE_ROUND && s.attributes.scale32)
              s.attributes.rounding_mode = Rounding::DOUBLE_ROUND;
            return result_of(s);
          }},
    Fault{"halves_to_even", RESCALE,
          [](S& s) {
            if (s.attributes.rounding_mode == Rounding::SINGLE_ROUND)
              s.attributes.rounding_mode = Rounding::INEXACT_ROUND;
            return result_of(s);
          }},
    Fault{"one_scale_for_all_channels", RESCALE,
          [](S& s) {
            S::set(s["multiplier"], s["multiplier"].type.shape, {number_at(s["multiplier"], 0)});
            return result_of(s);
          }},
    Fault{"input_zero_point_dropped", CONV2D, [](S& s) { return without(s, "input_zp"); }},
    Fault{"weight_zero_point_dropped", DEPTHWISE_CONV2D,
          [](S& s) { return without(s, "weight_zp"); }},
    Fault{"output_zero_point_dropped", NEGATE, [](S& s) { return without(s, "output_zp"); }},
    Fault{"bias_dropped", CONV3D, [](S& s) { return without(s, "bias"); }},
    Fault{"float_bias_dropped", CONV2D,
          [](S& s) { return is_floating_point(s.dtype()) ? without(s, "bias") : result_of(s); }},
    Fault{"kernel_flipped", TRANSPOSE_CONV2D, kernel_flipped},
    Fault{"padding_counted", AVG_POOL2D, padding_counted},
    Fault{"padded_with_zero", PAD, [](S& s) { return without(s, "pad_const"); }},
    Fault{"nan_ignored", MAXIMUM,
          [](S& s) { return s.attributes.nan_mode = NanMode::IGNORE, result_of(s); }},
    Fault{"nan_propagated", MAX_POOL2D,
          [](S& s) { return s.attributes.nan_mode = NanMode::PROPAGATE, result_of(s); }},
    Fault{"shift_truncated", ARITHMETIC_RIGHT_SHIFT,
          [](S& s) { return s.attributes.round = false, result_of(s); }},
    Fault{"sum_truncated", ADD,
          [](S& s) { return narrowed(s, [](double ulps) { return std::trunc(ulps); }); }},
    Fault{"cast_halves_away_from_zero", CAST,
          [](S& s) {
            if (!is_floating_point(s.outputs[0].type.dtype))
              changed(s["input"], [](double x) { return std::round(x); });
            return result_of(s);
          }},
    Fault{"fp16_accumulator", CONV2D,
          [](S& s) {
            if (s.dtype() == DType::Fp16) s.attributes.acc_type = DType::Fp16;
            return result_of(s);
          }},
    Fault{"int32_accumulator_for_int48", MATMUL,
          [](S& s) {
            const bool wraps = s.dtype() == DType::Int16;
            return changed(result_of(s),
                           [&](double x) { return wraps ? std::remainder(x, 0x1p32) : x; });
          }},
    Fault{"fp32_products_in_bf16", MATMUL, in_bf16},
    Fault{"exp_six_ulps_high", EXP,
          [](S& s) { return narrowed(s, [](double ulps) { return std::rint(ulps) + 6; }); }},
    Fault{"tanh_of_infinity_is_nan", TANH,
          [](S& s) {
            changed(s["input"], [](double x) { return std::isinf(x) ? NAN : x; });
            return result_of(s);
          }},
    Fault{"exp_stops_at_20", EXP,
          [](S& s) {
            changed(s["input1"], [](double x) { return x > 20 && x < 80 ? 20 : x; });
            return result_of(s);
          }},
    Fault{"maximum_starts_at_minus_infinity", REDUCE_MAX,
          [](S& s) {
            const bool ignores = s.attributes.nan_mode == NanMode::IGNORE;
            return changed(result_of(s),
                           [&](double x) { return ignores && std::isnan(x) ? -INFINITY : x; });
          }},
    Fault{"only_64_channels", MATMUL,
          [](S& s) {
            const Index channels = s["A"].type.shape.back();
            fill_with(s["A"], [&](Index i) {
              return channels < 1000 && i % channels >= 64 ? 0 : number_at(s["A"], i);
            });
            return result_of(s);
          }},
    Fault{"block_scales_ignored", MATMUL_T_BLOCK_SCALED,
          [](S& s) {
            changed(s["B_scale"], [](double /*scale*/) { return 1; });
            return result_of(s);
          }},
    Fault{"int64_as_int32", BITWISE_NOT,
          [](S& s) {
            return changed(result_of(s), [](double x) { return std::remainder(x, 0x1p32); });
          }},
    Fault{"nearest_for_bilinear", RESIZE,
          [](S& s) {
            if (is_floating_point(s.dtype())) s.attributes.mode = ResizeMode::NEAREST;
            return result_of(s);
          }},
};

/// Writes the correct outputs, and then the faulty one over the first.
void run(std::string_view name, const Path& descriptor, const Path& output_dir) {
  TestFiles files = TestFiles::read(descriptor, {});
  files.output_dir = output_dir;
  const Model model = files.load_model({.threads = 1});
  const std::vector<Tensor> inputs = files.read_inputs(model);
  Session session(model);
  Session::Reference results{session.run(inputs)};

  const auto* fault = std::ranges::find(faults, name, &Fault::name);
  const Op op = operator_under_test(model.graph());
  if (name == "liberties" || (fault != faults.end() && op == fault->op)) {
    Sketch sketch = sketch_of(check_graph(model.graph(), {}), op, inputs).value();
    results.outputs.front() = name == "liberties" ? with_liberties(sketch) : fault->run(sketch);
  }
  OutputFiles written;
  files.add_results(results, session, written);
  written.commit();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 4)
    return static_cast<int>(verdict_of(attempt([&] { run(argv[1], argv[2], argv[3]); })));
  for (const Fault& fault : faults) fmt::print("{} {}\n", fault.name, to_string(fault.op));
}
