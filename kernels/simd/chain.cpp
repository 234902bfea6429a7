// Runs a chain's program, one tile of elements at a time.

#include "kernels/simd/integers.h"
#include "kernels/simd/maths.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

/// An instruction's result for the current tile. With a step of 0, one vector serves for all.
struct Lanes {
  const int32_t* data;
  Index step;
};

Ints boolean(Ints flags) { return shift_in_zeros<31>(flags); }

/// (a * b + 2^(shift - 1)) >> shift in the low word of each 64-bit lane, for the even lanes.
HWY_INLINE Ints shifted_product(Ints a, Ints b, int shift, Ints& suspect) {
  const Longs halves = hn::ShiftRightSame(hn::MulEven(a, b), shift - 1);
  const Longs result = hn::ShiftRight<1>(hn::Add(halves, hn::Set(as_longs, 1)));
  suspect = hn::Or(
      suspect,
      flags_of(hn::Ne(high_words(hn::Add(result, hn::Set(as_longs, int64_t{1} << 31))), splat(0))));
  return bits_of(result);
}

class Tile {
 public:
  Tile(const ChainJob& job, std::byte* scratch) : job_(job), scratch_(scratch) {}

  bool run(Index first, Index count) {
    first_ = first;
    count_ = count;
    const Index last = job_.instruction_count - 1;
    for (index_ = 0; index_ <= last; ++index_) {
      if (has_run_ && results_[index_].step == 0) continue;
      const Instruction& step = job_.instructions[index_];
      result_ = reinterpret_cast<int32_t*>(scratch_ + step.slot * chain_slot_bytes);
      if (index_ == last && count % lanes == 0 && step.a >= 0) {
        if (rescale_to_bytes(step)) break;
        if (job_.output_element_size == 4)
          result_ = reinterpret_cast<int32_t*>(job_.output) + first;
      }
      results_[index_] = execute(step);
    }
    has_run_ = true;
    with_size(job_.output_element_size, [&]<class T>(T) {
      auto [from, step] = results_[last];
      T* output = reinterpret_cast<T*>(job_.output) + first;
      if (index_ == last || from == static_cast<const void*>(output)) return;
      Index i = 0;
#pragma GCC unroll 2
      for (; i + lanes <= count; i += lanes, from += step) store(load(from), output + i);
      if (i < count) store_first(load(from), count - i, output + i);
    });
    return !any_negative(suspect_);
  }

 private:
  /// Applies function(a, b, c, suspect), or as many of the operands as it takes.
  template <class Function>
  HWY_NOINLINE Lanes map(const Instruction& step, Function function) {
    const auto operand = [&](int index) { return results_[index < 0 ? step.a : index]; };
    auto [a, a_step] = operand(step.a);
    auto [b, b_step] = operand(step.b);
    auto [c, c_step] = operand(step.c);
    const bool is_uniform = a_step + b_step + c_step == 0;
    const Index count = is_uniform ? 1 : count_;
    int32_t* const result = is_uniform ? uniforms_[index_] : result_;
    Ints suspect = suspect_;
    for (Index i = 0; i < count; i += lanes, a += a_step, b += b_step, c += c_step) {
      if constexpr (std::is_invocable_v<Function, Ints>) {
        store(function(load(a)), result + i);
      } else if constexpr (std::is_invocable_v<Function, Ints, Ints>) {
        store(function(load(a), load(b)), result + i);
      } else {
        store(function(load(a), load(b), load(c), suspect), result + i);
      }
    }
    suspect_ = suspect;
    return {result, is_uniform ? 0 : lanes};
  }

  template <class Function>
  Lanes map_floats(const Instruction& step, Function function) {
    if constexpr (std::is_invocable_v<Function, Floats>) {
      return map(step, [=](Ints a) { return bits_of(canonical(function(floats_of(a)))); });
    } else {
      return map(step, [=](Ints a, Ints b) {
        return bits_of(canonical(function(floats_of(a), floats_of(b))));
      });
    }
  }

  template <class Function>
  Lanes compare_floats(const Instruction& step, Function function) {
    return map(step, [=](Ints a, Ints b) {
      return boolean(flags_of(function(floats_of(a), floats_of(b))));
    });
  }

  template <class Function>
  Lanes map_shift(const Instruction& step, Function function) {
    return map(step, [=, most = splat(step.immediate)](Ints a, Ints b, Ints, Ints& suspect) {
      suspect = hn::Or(suspect, hn::Or(b, hn::Sub(most, b)));
      return function(a, hn::And(b, splat(31)));
    });
  }

  /// `approximate` gets both operands, or the only one twice.
  template <class Approximate>
  Lanes map_maths(const Instruction& step, Approximate approximate) {
    return with_format(static_cast<DType>(step.immediate), [&]<class Format>(Format) {
      return map(step, [=, exact = step.exact](Ints a, Ints b) {
        return bits_of(correctly_rounded<Format>(floats_of(a), floats_of(b), approximate, exact));
      });
    });
  }

  Lanes power(const Instruction& step) {
    map(step, [](Ints a, Ints b, Ints, Ints& suspect) {
      const Floats x = floats_of(a);
      const Floats y = floats_of(b);
      const Floats zero = splat(0.0F);
      const auto is_legal =
          hn::And(hn::And(hn::IsFinite(x), hn::IsFinite(y)),
                  hn::Or(hn::Gt(x, zero), hn::And(hn::Eq(x, zero), hn::Gt(y, zero))));
      suspect = hn::Or(suspect, flags_of(hn::Not(is_legal)));
      return a;
    });
    return map_maths(step, [](Doubles x, Doubles y) { return approximate_pow(x, y); });
  }

  Lanes uniform(int32_t value) {
    store(splat(value), uniforms_[index_]);
    return {uniforms_[index_], 0};
  }

  template <class T, class Function>
  HWY_NOINLINE Lanes load_whole(const T* tensor, Function function) {
    const T* const source = tensor + first_;
    const Index count = count_;
    int32_t* const result = result_;
    Index i = 0;
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes) store(function(load(source + i)), result + i);
    if (i < count) store(function(load_before(source + i, source + count)), result + i);
    return with_last_repeated();
  }

  static auto shifter(const Instruction& step) {
    return [zero_point = splat(step.input_zp), left = splat(step.left)](Ints a) {
      return hn::Shl(hn::Sub(a, zero_point), left);
    };
  }

  template <class T>
  Lanes load_tile(const Load& from, const T* source) {
    if (from.count == 1) return uniform(*source);
    if constexpr (sizeof(T) == 4) {
      if (from.rank == 1 && count_ % lanes == 0) return {source + first_, lanes};
    }
    if (from.rank == 1) return load_whole(source, [](Ints a) { return a; });
    const Index last = from.rank - 1;
    Index index[most_load_axes];
    Index offset = 0;
    for (Index axis = last, rest = first_; axis >= 0; rest /= from.sizes[axis--]) {
      index[axis] = rest % from.sizes[axis];
      offset += index[axis] * from.strides[axis];
    }
    int32_t* const result = result_;
    const T* const end = source + from.count;
    for (Index done = 0; done < count_;) {
      const Index run = smaller(from.sizes[last] - index[last], count_ - done);
      if (from.strides[last] == 0) {
        const Ints value = splat(int32_t{source[offset]});
        for (Index i = 0; i < run; i += lanes) store(value, result + done + i);
      } else {
        for (Index i = 0; i < run; i += lanes)
          store(load_before(source + offset + i, end), result + done + i);
      }
      done += run;
      offset -= index[last] * from.strides[last];
      index[last] = 0;
      for (Index axis = last - 1; axis >= 0; --axis) {
        offset += from.strides[axis];
        if (++index[axis] < from.sizes[axis]) break;
        offset -= from.sizes[axis] * from.strides[axis];
        index[axis] = 0;
      }
    }
    return with_last_repeated();
  }

  template <bool RoundsTwice>
  Lanes rescale(const Instruction& step) {
    const auto scale = [input_zp = splat(step.input_zp), output_zp = splat(step.output_zp),
                        low = splat(step.low), high = splat(step.high)](
                           const Scaler& scaler, Ints element, Ints& suspect) {
      const Ints value = hn::Sub(element, input_zp);
      suspect = hn::Or(suspect, scaler.out_of_range(value));
      return clamp(hn::Add(scaler.apply<RoundsTwice>(value), output_zp), low, high);
    };
    if (results_[step.b].step != 0) {
      return map(step, [=](Ints a, Ints b, Ints c, Ints& suspect) {
        return scale(Scaler(b, c), a, suspect);
      });
    }
    const Scaler scaler(load(results_[step.b].data), load(results_[step.c].data));
    return map(step, [=](Ints a, Ints, Ints, Ints& suspect) { return scale(scaler, a, suspect); });
  }

  template <bool RoundsTwice>
  Lanes quick_rescale(Instruction step) {
    const QuickScaler scaler(load(results_[step.b].data), load(results_[step.c].data),
                             step.output_zp);
    step.b = step.c = -1;
    const auto with_ends = [&](auto before) {
      if (step.low == INT32_MIN && step.high == INT32_MAX)
        return map(step, [=](Ints a) { return scaler.apply<RoundsTwice>(before(a)); });
      return map(step, [=, low = splat(step.low), high = splat(step.high)](Ints a) {
        return clamp(scaler.apply<RoundsTwice>(before(a)), low, high);
      });
    };
    if (step.input_zp == 0 && step.left == 0) return with_ends([](Ints a) { return a; });
    return with_ends(shifter(step));
  }

  /// The usual end of an int8 chain goes straight to the output. Returns false for any other.
  HWY_NOINLINE bool rescale_to_bytes(const Instruction& step) {
    if (step.code != Code::quick_rescale || job_.output_element_size != 1 || step.double_round ||
        step.input_zp != 0 || step.left != 0 || step.low < INT8_MIN || step.high != INT8_MAX ||
        results_[step.a].step == 0)
      return false;
    const QuickScaler scaler(load(results_[step.b].data), load(results_[step.c].data),
                             step.output_zp);
    const Ints low = splat(step.low);
    const int32_t* const from = results_[step.a].data;
    int8_t* const output = reinterpret_cast<int8_t*>(job_.output) + first_;
    const Index count = count_;
#pragma GCC unroll 2
    for (Index i = 0; i < count; i += lanes)
      store_saturated(hn::Max(scaler.apply<false>(load(from + i)), low), output + i);
    results_[index_] = {nullptr, lanes};
    return true;
  }

  Lanes wide_rescale(const Instruction& step) {
    const auto* source = reinterpret_cast<const int64_t*>(job_.sources[step.immediate]) + first_;
    auto [multipliers, multiplier_step] = results_[step.b];
    auto [shifts, shift_step] = results_[step.c];
    for (Index i = 0; i < count_;
         i += lanes, multipliers += multiplier_step, shifts += shift_step) {
      const Ints scaled =
          apply_scale_16(WideInts::before(source + i, source + count_),
                         WideInts::of(load(multipliers)), WideInts::of(load(shifts)), suspect_);
      store(clamp(apply_add_s(scaled, splat(step.output_zp), suspect_), splat(step.low),
                  splat(step.high)),
            result_ + i);
    }
    return with_last_repeated();
  }

  /// Unused lanes repeat the last element, so that they cannot raise a false overflow.
  Lanes with_last_repeated() {
    if (count_ % lanes != 0) store(splat(result_[count_ - 1]), result_ + count_);
    return {result_, lanes};
  }

  Lanes execute(const Instruction& step) {
    const int32_t immediate = step.immediate;
    const auto* table = static_cast<const int32_t*>(step.table);
    switch (step.code) {
      case Code::constant: return uniform(immediate);
      case Code::load:
        return with_size(job_.loads[immediate].element_size, [&]<class T>(T) {
          return load_tile(job_.loads[immediate],
                           reinterpret_cast<const T*>(job_.sources[immediate]));
        });
      case Code::load_shifted:
        return with_size(job_.loads[immediate].element_size, [&]<class T>(T) {
          return load_whole(reinterpret_cast<const T*>(job_.sources[immediate]), shifter(step));
        });
      case Code::add:
        return map(step,
                   [](Ints a, Ints b, Ints, Ints& suspect) { return apply_add_s(a, b, suspect); });
      case Code::subtract:
        return map(step,
                   [](Ints a, Ints b, Ints, Ints& suspect) { return apply_sub_s(a, b, suspect); });
      case Code::multiply: return map(step, [](Ints a, Ints b) { return hn::Mul(a, b); });
      case Code::absolute:
        return map(step, [](Ints a, Ints, Ints, Ints& suspect) {
          const Ints sign = hn::ShiftRight<31>(a);
          return apply_sub_s(hn::Xor(a, sign), sign, suspect);
        });
      case Code::maximum: return map(step, [](Ints a, Ints b) { return hn::Max(a, b); });
      case Code::minimum: return map(step, [](Ints a, Ints b) { return hn::Min(a, b); });
      case Code::equal:
        return map(step, [](Ints a, Ints b) { return boolean(flags_of(hn::Eq(a, b))); });
      case Code::greater:
        return map(step, [](Ints a, Ints b) { return boolean(flags_of(hn::Gt(a, b))); });
      case Code::greater_equal:
        return map(step, [](Ints a, Ints b) { return boolean(hn::Not(flags_of(hn::Lt(a, b)))); });
      case Code::multiply_shift:
        return map(step, [=](Ints a, Ints b, Ints, Ints& suspect) {
          const Ints odds = shifted_product(high_words(a), high_words(b), immediate, suspect);
          return hn::OddEven(hn::DupEven(odds), shifted_product(a, b, immediate, suspect));
        });
      case Code::bit_and: return map(step, [](Ints a, Ints b) { return hn::And(a, b); });
      case Code::bit_or: return map(step, [](Ints a, Ints b) { return hn::Or(a, b); });
      case Code::bit_xor: return map(step, [](Ints a, Ints b) { return hn::Xor(a, b); });
      case Code::shift_left: return map_shift(step, [](Ints a, Ints b) { return hn::Shl(a, b); });
      case Code::shift_right: return map_shift(step, [](Ints a, Ints b) { return hn::Shr(a, b); });
      case Code::shift_right_rounded:
        return map_shift(step, [](Ints a, Ints b) {
          const Ints last_lost = hn::And(hn::Shr(hn::ShiftLeft<1>(a), b), splat(1));
          return hn::Add(hn::Shr(a, b), last_lost);
        });
      case Code::shift_right_logical:
        return map_shift(step, [](Ints a, Ints b) {
          return bits_of(hn::Shr(hn::BitCast(as_unsigned, a), hn::BitCast(as_unsigned, b)));
        });
      case Code::truncate:
        return map(step, [=](Ints a) {
          return hn::ShiftRightSame(hn::ShiftLeftSame(a, 32 - immediate), 32 - immediate);
        });
      case Code::select:
        return map(step, [](Ints a, Ints b, Ints c, Ints&) {
          return hn::IfThenElse(hn::Eq(a, splat(0)), c, b);
        });
      case Code::rescale: return step.double_round ? rescale<true>(step) : rescale<false>(step);
      case Code::quick_rescale:
        return step.double_round ? quick_rescale<true>(step) : quick_rescale<false>(step);
      case Code::wide_rescale: return wide_rescale(step);
      case Code::widen_and_shift: return map(step, shifter(step));
      case Code::table8:
#ifdef __AVX512BW__
        // The whole table fits four registers, and permuting them is far quicker than a gather.
        return map(step, [t0 = load(table + 256), t1 = load(table + 272), t2 = load(table + 288),
                          t3 = load(table + 304)](Ints a) {
          const Ints word = hn::ShiftRight<2>(a);
          const Ints negative{_mm512_permutex2var_epi32(t0.raw, word.raw, t1.raw)};
          const Ints positive{_mm512_permutex2var_epi32(t2.raw, word.raw, t3.raw)};
          const Ints bytes = hn::IfThenElse(hn::Lt(a, splat(0)), negative, positive);
          return hn::ShiftRight<24>(hn::Shl(bytes, hn::AndNot(hn::ShiftLeft<3>(a), splat(24))));
        });
#endif
      case Code::wide_table8:
        return map(step,
                   [=](Ints a) { return hn::GatherIndex(as_ints, table, hn::Add(a, splat(128))); });
      case Code::table16:
        return map(step, [=](Ints a) {
          const Ints pair =
              hn::GatherIndex(as_ints, table, hn::Add(hn::ShiftRight<7>(a), splat(256)));
          return add_pair_products(splat(0), pair,
                                   hn::Or(hn::ShiftLeft<16>(hn::And(a, splat(127))), splat(128)));
        });
      default: return execute_floats(step);
    }
  }

  Lanes execute_floats(const Instruction& step) {
    const bool ignores_nan = step.immediate != 0;
    switch (step.code) {
      case Code::float_add:
        return map_floats(step, [](Floats a, Floats b) { return hn::Add(a, b); });
      case Code::float_subtract:
        return map_floats(step, [](Floats a, Floats b) { return hn::Sub(a, b); });
      case Code::float_multiply:
        return map_floats(step, [](Floats a, Floats b) { return hn::Mul(a, b); });
      case Code::float_absolute: return map_floats(step, [](Floats a) { return hn::Abs(a); });
      case Code::float_negate: return map_floats(step, [](Floats a) { return hn::Neg(a); });
      case Code::ceil:
        return map_floats(step, [](Floats a) { return hn::Neg(round_down(hn::Neg(a))); });
      case Code::floor: return map_floats(step, [](Floats a) { return round_down(a); });
      case Code::reciprocal:
        return map_floats(step, [](Floats a) { return hn::Div(splat(1.0F), a); });
      case Code::reciprocal_root:
        return map_floats(step, [](Floats a) { return hn::Div(splat(1.0F), hn::Sqrt(a)); });
      case Code::float_equal:
        return compare_floats(step, [](Floats a, Floats b) { return hn::Eq(a, b); });
      case Code::float_greater:
        return compare_floats(step, [](Floats a, Floats b) { return hn::Gt(a, b); });
      case Code::float_greater_equal:
        return compare_floats(step, [](Floats a, Floats b) { return hn::Ge(a, b); });
      case Code::float_maximum:
        return map_floats(step, [=](Floats a, Floats b) { return apply_max_s(a, b, ignores_nan); });
      case Code::float_minimum:
        return map_floats(step, [=](Floats a, Floats b) { return apply_min_s(a, b, ignores_nan); });
      case Code::exp: return map_maths(step, [](Doubles x, Doubles) { return approximate_exp(x); });
      case Code::sigmoid:
        return map_maths(step, [](Doubles x, Doubles) { return approximate_sigmoid(x); });
      case Code::tanh:
        return map_maths(step, [](Doubles x, Doubles) { return approximate_tanh(x); });
      case Code::log: return map_maths(step, [](Doubles x, Doubles) { return approximate_log(x); });
      case Code::sin:
      case Code::cos:
        return map_maths(step, [half_turns = step.code == Code::cos ? 0.5 : 0](Doubles x, Doubles) {
          return approximate_sin(x, half_turns);
        });
      case Code::pow: return power(step);
      case Code::erf:
        return map_maths(step, [terms = static_cast<const double*>(step.table)](
                                   Doubles x, Doubles) { return approximate_erf(x, terms); });
      case Code::from_integer:
        return map(step, [](Ints a) { return bits_of(hn::ConvertTo(as_floats, a)); });
      case Code::to_integer:
        return map(step, [](Ints a, Ints, Ints, Ints& suspect) {
          const Floats x = floats_of(a);
          suspect = hn::Or(suspect, flags_of(hn::IsNaN(x)));
          const auto fits = hn::Lt(hn::Abs(x), splat(0x1p31F));
          const Ints whole = hn::ConvertTo(as_ints, hn::IfThenElseZero(fits, nearest_whole(x)));
          return hn::IfThenElse(hn::RebindMask(as_ints, fits), whole,
                                hn::Xor(hn::ShiftRight<31>(a), splat(INT32_MAX)));
        });
      default:
        return with_any_format(static_cast<DType>(step.immediate), [&]<class Format>(Format) {
          if (step.code == Code::widen)
            return map(step, [](Ints a) { return bits_of(canonical(Format::widen(a))); });
          return map(step, [](Ints a) { return Format::narrow(floats_of(a)); });
        });
    }
  }

  /// Results that are the same for every element are made once.
  alignas(64) int32_t uniforms_[most_instructions][lanes];
  Ints suspect_ = splat(0);
  const ChainJob& job_;
  std::byte* scratch_;
  bool has_run_ = false;
  Index index_ = 0;  ///< of the instruction that is running
  Index first_ = 0;
  Index count_ = 0;
  int32_t* result_ = nullptr;
  Lanes results_[most_instructions];
};

}  // namespace

bool chain(const ChainJob& job, Range elements, std::byte* scratch) {
  Tile tile(job, scratch);
  for (Index first = elements.first; first < elements.last; first += chain_tile) {
    if (!tile.run(first, smaller(chain_tile, elements.last - first))) return false;
  }
  return true;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
