// Each elementwise operator in the instructions of simd/chain_job.h.

#include "kernels/chain_translation.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <optional>

#include "kernels/scales.h"
#include "kernels/simd/jobs.h"
#include "quant/convert.h"
#include "quant/element.h"
#include "quant/maths.h"

namespace tosaref::kernels {
namespace {

using simd::Code;
using Result = ChainProgram::Result;

/// An operator that is one instruction, for integers and for floats.
struct Plain {
  Code integer;
  Code floating = Code::constant;
};

std::optional<Plain> plain_codes(Op op) {
  switch (op) {
    case Op::ADD: return Plain{Code::add, Code::float_add};
    case Op::SUB: return Plain{Code::subtract, Code::float_subtract};
    case Op::MUL: return Plain{Code::multiply, Code::float_multiply};
    case Op::ABS: return Plain{Code::absolute, Code::float_absolute};
    case Op::MAXIMUM: return Plain{Code::maximum, Code::float_maximum};
    case Op::MINIMUM: return Plain{Code::minimum, Code::float_minimum};
    case Op::EQUAL: return Plain{Code::equal, Code::float_equal};
    case Op::GREATER: return Plain{Code::greater, Code::float_greater};
    case Op::GREATER_EQUAL: return Plain{Code::greater_equal, Code::float_greater_equal};
    case Op::BITWISE_AND:
    case Op::LOGICAL_AND: return Plain{Code::bit_and};
    case Op::BITWISE_OR:
    case Op::LOGICAL_OR: return Plain{Code::bit_or};
    case Op::BITWISE_XOR:
    case Op::LOGICAL_XOR: return Plain{Code::bit_xor};
    case Op::NEGATE: return Plain{.floating = Code::float_negate};
    case Op::CEIL: return Plain{.floating = Code::ceil};
    case Op::FLOOR: return Plain{.floating = Code::floor};
    case Op::RECIPROCAL: return Plain{.floating = Code::reciprocal};
    case Op::RSQRT: return Plain{.floating = Code::reciprocal_root};
    default: return std::nullopt;
  }
}

template <auto Function, class T>
float exactly(float x, float y) {
  if constexpr (std::is_invocable_v<decltype(Function), double>) {
    return value_of(round_to<T>(Function(x)));
  } else {
    return value_of(round_to<T>(Function(std::fabs(x), y)));  // POW's base of -0 counts as +0
  }
}

/// The polynomial that meets erf(x) / x at Chebyshev's points, in powers of t = x * x / 8 - 1.
std::array<double, simd::erf_terms> fit_erf() {
  constexpr int terms = simd::erf_terms;
  std::array<double, terms> angles{};
  std::array<double, terms> values{};
  for (int j = 0; j < terms; ++j) {
    angles[j] = std::numbers::pi * (j + 0.5) / terms;
    const double x = 4 * maths::cos(angles[j] / 2);
    values[j] = maths::erf(x) / x;
  }
  std::array<double, terms> fit{};
  std::array<double, terms + 1> chebyshev{1};
  std::array<double, terms + 1> previous{0, 1};
  for (int k = 0; k < terms; ++k) {
    double weight = 0;
    for (int j = 0; j < terms; ++j)
      weight += values[j] * maths::cos(k * angles[j]) * (k == 0 ? 1.0 : 2.0) / terms;
    for (int i = 0; i < terms; ++i) fit[i] += weight * chebyshev[i];
    for (int i = 0; i <= terms; ++i) previous[i] = (i > 0 ? 2 * chebyshev[i - 1] : 0) - previous[i];
    std::swap(previous, chebyshev);
  }
  return fit;
}

/// An int16 table's entries, each with the slope after it. Empty if a slope does not fit.
std::vector<std::int32_t> entries_with_slopes(const std::byte* table) {
  const auto* entries = reinterpret_cast<const Int16*>(table);
  std::vector<std::int32_t> pairs;
  for (Index i : range(512)) {
    const int slope = entries[i + 1] - entries[i];
    if (!fits<Int16>(slope)) return {};
    pairs.push_back(slope * 65536 + (entries[i] & 0xFFFF));
  }
  return pairs;
}

class Translator {
 public:
  Translator(const RegionView& view, const Node& node, ChainProgram& program)
      : view_(view),
        node_(node),
        attributes_(node.attributes()),
        program_(program),
        in_(view.input(node, 0).dtype),
        out_(view.output(node).dtype) {}

  /// Null for an operator that no chain takes.
  static auto rule_for(Op op) -> Result (Translator::*)() {
    switch (op) {
      case Op::IDENTITY:
      case Op::RESHAPE: return &Translator::copy;
      case Op::BITWISE_NOT:
      case Op::LOGICAL_NOT: return &Translator::invert;
      case Op::SELECT: return &Translator::select;
      case Op::ARITHMETIC_RIGHT_SHIFT: return &Translator::shift_right;
      case Op::LOGICAL_LEFT_SHIFT: return &Translator::shift_left;
      case Op::LOGICAL_RIGHT_SHIFT: return &Translator::shift_right_logical;
      case Op::EXP: return &Translator::transcendental<maths::exp, Code::exp>;
      case Op::ERF: return &Translator::transcendental<maths::erf, Code::erf>;
      case Op::SIGMOID: return &Translator::transcendental<maths::sigmoid, Code::sigmoid>;
      case Op::TANH: return &Translator::transcendental<maths::tanh, Code::tanh>;
      case Op::LOG: return &Translator::transcendental<maths::log, Code::log>;
      case Op::SIN: return &Translator::transcendental<maths::sin, Code::sin>;
      case Op::COS: return &Translator::transcendental<maths::cos, Code::cos>;
      case Op::POW: return &Translator::transcendental<maths::pow, Code::pow>;
      case Op::CAST: return &Translator::cast;
      case Op::CLAMP: return &Translator::clamp;
      case Op::RESCALE: return &Translator::rescale;
      case Op::TABLE: return &Translator::table;
      default: return plain_codes(op) ? &Translator::arithmetic : nullptr;
    }
  }

 private:
  Result input(int i) { return program_.read(view_, node_.inputs[i], view_.output(node_).shape); }

  Result with_constant(Code code, Result a, std::int32_t value) {
    return program_.emit(
        {.code = code, .a = a, .b = program_.constant(value), .immediate = ignores_nan()});
  }

  [[nodiscard]] bool ignores_nan() const { return attributes_.nan_mode == NanMode::IGNORE; }

  Result unsigned_input() {
    return in_ == DType::Int32 ? input(0)
                               : with_constant(Code::bit_and, input(0), (1 << bit_width(in_)) - 1);
  }

  Result truncated(Result a) {
    return out_ == DType::Int32
               ? a
               : program_.emit({.code = Code::truncate, .a = a, .immediate = bit_width(out_)});
  }

  Result saturated(Result a) {
    if (out_ == DType::Int32) return a;
    const std::int32_t high = (1 << (bit_width(out_) - 1)) - 1;
    return with_constant(Code::minimum, with_constant(Code::maximum, a, -high - 1), high);
  }

  /// An input as an fp32, if it is a float.
  Result number(int i) { return converted(Code::widen, input(i), in_); }
  Result narrowed(Result a) { return converted(Code::narrow, a, out_); }

  Result converted(Code code, Result a, DType dtype) {
    if (!is_floating_point(dtype) || dtype == DType::Fp32) return a;
    return program_.emit({.code = code, .a = a, .immediate = static_cast<std::int32_t>(dtype)});
  }

  Result shift(Code code, Result a) {
    return program_.emit({.code = code, .a = a, .b = input(1), .immediate = bit_width(in_) - 1});
  }

  Result copy() { return input(0); }
  Result invert() { return with_constant(Code::bit_xor, input(0), in_ == DType::Bool ? 1 : -1); }
  Result select() { return program_.emit({Code::select, input(0), input(1), input(2)}); }
  Result shift_right() {
    return shift(attributes_.round ? Code::shift_right_rounded : Code::shift_right, input(0));
  }
  Result shift_left() { return truncated(shift(Code::shift_left, input(0))); }
  Result shift_right_logical() {
    return truncated(shift(Code::shift_right_logical, unsigned_input()));
  }

  template <auto Function, Code Estimate>
  Result transcendental() {
    simd::Instruction instruction{
        .code = Estimate, .a = number(0), .immediate = static_cast<std::int32_t>(in_)};
    if (node_.inputs.size() > 1) instruction.b = number(1);
    instruction.exact = in_ == DType::Fp32   ? exactly<Function, Fp32>
                        : in_ == DType::Fp16 ? exactly<Function, Fp16>
                                             : exactly<Function, Bf16>;
    if (Estimate == Code::erf) {
      static const std::array fit = fit_erf();
      instruction.table = fit.data();
    }
    return narrowed(program_.emit(instruction));
  }

  Result arithmetic() {
    const bool is_float = is_floating_point(in_);
    if (node_.op == Op::NEGATE && !is_float) {
      const Result zero_points = program_.constant(view_.scalar(node_, Role::input_zero_point) +
                                                   view_.scalar(node_, Role::output_zero_point));
      return saturated(program_.emit({Code::subtract, zero_points, input(0)}));
    }
    const Plain codes = plain_codes(node_.op).value();
    simd::Instruction instruction{.code = is_float ? codes.floating : codes.integer,
                                  .a = number(0),
                                  .immediate = ignores_nan()};
    if (node_.inputs.size() > 1 && node_.op != Op::NEGATE) instruction.b = number(1);
    if (node_.op == Op::MUL && view_.scalar(node_, Role::shift) > 0) {
      instruction.code = Code::multiply_shift;
      instruction.immediate = view_.scalar(node_, Role::shift);
    }
    return narrowed(program_.emit(instruction));
  }

  Result cast() {
    const Result value = attributes_.input_unsigned ? unsigned_input() : number(0);
    if (out_ == DType::Bool)
      return with_constant(
          Code::bit_xor,
          with_constant(is_floating_point(in_) ? Code::float_equal : Code::equal, value, 0), 1);
    if (is_floating_point(out_))
      return narrowed(is_floating_point(in_) ? value : program_.emit({Code::from_integer, value}));
    if (is_floating_point(in_)) return saturated(program_.emit({Code::to_integer, value}));
    return bit_width(out_) < bit_width(in_) ? truncated(value) : value;
  }

  Result clamp() {
    const bool is_float = is_floating_point(in_);
    const auto bound = [&](const Bytes& bytes) {
      const double value = number_at(bytes.data(), in_, 0);
      return is_float ? std::bit_cast<std::int32_t>(static_cast<float>(value))
                      : static_cast<std::int32_t>(value);
    };
    const Result value = number(0);
    if (const auto folded =
            clamped_rescale(value, bound(attributes_.min_val), bound(attributes_.max_val)))
      return *folded;
    const Result raised = with_constant(is_float ? Code::float_maximum : Code::maximum, value,
                                        bound(attributes_.min_val));
    return narrowed(with_constant(is_float ? Code::float_minimum : Code::minimum, raised,
                                  bound(attributes_.max_val)));
  }

  Result rescale() {
    const auto mode = std::get<Rescale>(view_.view_of(node_));
    const Index channels = std::ssize(mode.channels);
    Scales scales(mode, in_, channels);
    simd::Instruction instruction{.code = Code::rescale,
                                  .input_zp = scales.input_zp,
                                  .output_zp = scales.output_zp,
                                  .low = scales.low,
                                  .high = scales.high,
                                  .double_round = mode.rounding == Rounding::DOUBLE_ROUND};
    if (in_ == DType::Int48) {
      instruction.code = Code::wide_rescale;
      instruction.immediate = program_.source_of(view_, node_.inputs.front());
    } else {
      instruction.a = mode.input_unsigned ? unsigned_input() : input(0);
    }
    // Widening by a power of two needs no product, if the shift allows every value of the type.
    const auto multiplier = static_cast<std::uint32_t>(scales.multipliers.front());
    const int shift = scales.shifts.front();
    if (channels == 1 && out_ == DType::Int32 && shift > bit_width(in_) &&
        std::has_single_bit(multiplier) && std::countr_zero(multiplier) >= shift) {
      instruction.code = Code::widen_and_shift;
      instruction.left = std::countr_zero(multiplier) - shift;
      return widened(instruction);
    }
    if (channels == 1 && in_ != DType::Int48) try_quick_scale(instruction, scales.shifts.front());
    const auto read = [&](std::vector<std::int32_t>& list) {
      return channels == 1 ? program_.constant(list.front())
                           : program_.read_channels(std::move(list), view_.output(node_).shape);
    };
    instruction.b = read(scales.multipliers);
    instruction.c = read(scales.shifts);
    const Result result = program_.emit(instruction);
    return mode.output_unsigned ? truncated(result) : result;
  }

  // widened() and clamped_rescale() fold a step into a copy of the instruction that gives its
  // operand. ChainProgram::end_with() removes the original, unless something else reads it.

  Result widened(const simd::Instruction& widening) {
    simd::Instruction before = program_.instructions[widening.a];
    if (before.code == Code::load && program_.loads[before.immediate].rank == 1) {
      before.code = Code::load_shifted;
      before.input_zp = widening.input_zp;
      before.left = widening.left;
    } else if (before.code == Code::quick_rescale && widening.left == 0 && in_ == DType::Int8 &&
               program_.instructions[before.c].immediate <= simd::most_quick_shift &&
               std::abs(before.output_zp - widening.input_zp) <= UINT8_MAX) {
      for (std::int32_t* each : {&before.output_zp, &before.low, &before.high})
        *each -= widening.input_zp;
    } else {
      before = widening;
    }
    return program_.emit(before);
  }

  std::optional<Result> clamped_rescale(Result a, std::int32_t low, std::int32_t high) {
    simd::Instruction before = program_.instructions[a];
    if (before.code != Code::quick_rescale && before.code != Code::rescale) return std::nullopt;
    before.low = std::clamp(before.low, low, high);
    before.high = std::clamp(before.high, low, high);
    return program_.emit(before);
  }

  /// A narrow input has room to be shifted left, until the right shift is a quick one.
  void try_quick_scale(simd::Instruction& instruction, std::int32_t& shift) const {
    const int left = std::max(simd::least_quick_shift - shift, 0);
    const bool has_room = left == 0 || bit_width(in_) + 1 + left <= 32;
    const bool zero_point_fits =
        instruction.output_zp == 0 || (out_ == DType::Int8 && shift <= simd::most_quick_shift);
    // The second rounding is at bit 31, which the left shift would move.
    if (!has_room || !zero_point_fits || (instruction.double_round && shift == 32)) return;
    instruction.code = Code::quick_rescale;
    instruction.left = left;
    instruction.double_round &= left == 0;
    shift += left;
  }

  Result table() {
    const std::byte* table = view_.constant(node_, Role::table);
    if (in_ == DType::Int16)
      return program_.emit({.code = Code::table16,
                            .a = input(0),
                            .table = program_.keep(entries_with_slopes(table))});
    std::vector<std::int32_t> words(simd::table8_words);
    spread_table8(table, words.data());
    return program_.emit(
        {.code = Code::table8, .a = input(0), .table = program_.keep(std::move(words))});
  }

  const RegionView& view_;
  const Node& node_;
  const Attributes& attributes_;
  ChainProgram& program_;
  DType in_;
  DType out_;
};

bool fits_a_lane(DType dtype) { return bit_width(dtype) <= 32 && !is_draft(dtype); }

}  // namespace

void spread_table8(const std::byte* entries, std::int32_t* words) {
  std::copy_n(reinterpret_cast<const Int8*>(entries), 256, words);
  std::memcpy(words + 256, entries, 256);
}

ChainProgram::Result translate(const RegionView& view, const Node& node, ChainProgram& program) {
  Translator translator(view, node, program);
  return (translator.*Translator::rule_for(node.op))();
}

bool is_chainable(const RegionView& view, const Node& node) {
  if (node.inputs.empty() || node.outputs.size() != 1) return false;
  const DType in = view.input(node, 0).dtype;
  const TensorType& output = view.output(node);
  if (!(fits_a_lane(in) || node.op == Op::RESCALE) || !fits_a_lane(output.dtype) ||
      output.shape.rank() > simd::most_load_axes)
    return false;
  switch (node.op) {
    case Op::IDENTITY: return !view.region.values[node.inputs.front()].is_variable;
    case Op::CAST:
      // Going through fp32 would round twice, and a lane has no room for a uint32.
      return in != DType::Int32 ||
             (output.dtype != DType::Bf16 && !node.attributes().input_unsigned);
    case Op::RESCALE: return node.attributes().rounding_mode != Rounding::INEXACT_ROUND;
    case Op::TABLE:
      return in == DType::Int8 || !entries_with_slopes(view.constant(node, Role::table)).empty();
    default: return Translator::rule_for(node.op) != nullptr;
  }
}

}  // namespace tosaref::kernels
