// A datapath's sums, for a vector of channels at a time. quant/datapath_sum.cpp is their
// definition.

#include "kernels/simd/maths.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

/// The factors of the terms, for some vectors of channels.
class Operands {
 public:
  HWY_INLINE Operands(const DatapathJob& job, Index channel) : job_(job), channel_(channel) {}

  /// Null for a term that is skipped.
  [[nodiscard]] HWY_INLINE const float* find(Index term) const {
    const DatapathJob::Place place = job_.places[term];
    const float* tap = job_.taps[place.tap];
    return tap == nullptr ? nullptr : tap + place.offset;
  }

  [[nodiscard]] HWY_INLINE Floats input(const float* found, Index vector = 0,
                                        bool is_whole = false) const {
    if (!job_.is_depthwise) return splat(*found);
    if (is_whole) return hn::LoadU(as_floats, found + channel_ + vector * lanes);
    return load_before(as_floats, found + channel_ + vector * lanes, found + job_.channels);
  }

  [[nodiscard]] HWY_INLINE Floats weight(Index term, Index vector = 0) const {
    return hn::LoadU(as_floats, job_.weights + job_.order.terms[term] * job_.weight_stride +
                                    channel_ + vector * lanes);
  }

 private:
  const DatapathJob& job_;
  Index channel_;
};

// ---- fp32 with rounding to nearest, as the processor has it.

template <bool IsFused, Index Vectors>
void sum_natively(const DatapathJob& job, Index channel) {
  const LaneOrder& order = job.order;
  const Operands operands(job, channel);
  const auto bias = [&](const float* biases, Index v) {
    return hn::LoadU(as_floats, biases + channel + v * lanes);
  };
  Floats waiting[most_waiting_lanes][Vectors];
  Floats sums[Vectors];
  for (Index lane = 0, term = 0, top = 0; lane < order.lane_count; ++lane, ++top) {
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v)
      sums[v] = lane == 0 && order.first_bias != nullptr ? bias(order.first_bias, v) : splat(0.0F);
    for (; term < order.lanes[lane].end; ++term) {
      const float* found = operands.find(term);
      if (found == nullptr) continue;
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) {
        const Floats x = operands.input(found, v, v + 1 < Vectors);
        const Floats w = operands.weight(term, v);
        sums[v] = IsFused ? hn::MulAdd(x, w, sums[v]) : hn::Add(sums[v], hn::Mul(x, w));
      }
    }
    for (Index joined = 0; joined < order.lanes[lane].joins; ++joined) {
      --top;
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) sums[v] = hn::Add(waiting[top][v], sums[v]);
    }
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) waiting[top][v] = sums[v];
  }
  with_format(job.arithmetic.types.output, [&]<class Format>(Format) {
    for (Index v = 0; v < Vectors; ++v) {
      Floats sum = waiting[0][v];
      if (order.last_bias != nullptr) sum = hn::Add(sum, bias(order.last_bias, v));
      if (job.output_bias != nullptr) sum = hn::Add(Format::round(sum), bias(job.output_bias, v));
      const Index first = channel + v * lanes;
      store_first(Format::narrow(sum), smaller(job.channels - first, lanes),
                  reinterpret_cast<typename Format::Bits*>(job.output) + first);
    }
  });
}

template <bool IsFused>
void sum_row_natively(const DatapathJob& job) {
  Index channel = 0;
  for (; channel + 3 * lanes < job.channels; channel += 4 * lanes)
    sum_natively<IsFused, 4>(job, channel);
  for (; channel + lanes < job.channels; channel += 2 * lanes)
    sum_natively<IsFused, 2>(job, channel);
  if (channel < job.channels) sum_natively<IsFused, 1>(job, channel);
}

// ---- Any other arithmetic, in fp64.

HWY_INLINE Longs raw(Doubles x) { return hn::BitCast(as_longs, x); }
HWY_INLINE Doubles from_raw(Longs bits) { return hn::BitCast(as_doubles, bits); }

/// The power of two at or below the number's size.
HWY_INLINE Doubles leading_bit(Doubles x) { return hn::And(x, splat(__builtin_inf())); }
/// Of a power of two.
HWY_INLINE Doubles inverse(Doubles power) {
  return from_raw(hn::Sub(hn::Set(as_longs, int64_t{0x7FE} << 52), raw(power)));
}

/// For sizes below 2^51.
HWY_INLINE Doubles to_integer(Doubles x, FloatRounding rounding) {
  const Doubles size = hn::Abs(x);
  const Doubles nearest = hn::Sub(hn::Add(size, splat(0x1p52)), splat(0x1p52));
  if (rounding == FloatRounding::nearest_even) return hn::CopySignToAbs(nearest, x);
  const Doubles below = hn::Sub(nearest, hn::IfThenElseZero(hn::Gt(nearest, size), splat(1.0)));
  if (rounding == FloatRounding::toward_zero) return hn::CopySignToAbs(below, x);
  const Doubles rest = hn::Sub(size, below);
  const auto grows =
      rounding == FloatRounding::nearest_away
          ? hn::Ge(rest, splat(0.5))
          : hn::And(hn::Gt(rest, splat(0.0)),
                    rounding == FloatRounding::up ? hn::Gt(x, splat(0.0)) : hn::Lt(x, splat(0.0)));
  return hn::CopySignToAbs(hn::Add(below, hn::IfThenElseZero(grows, splat(1.0))), x);
}

HWY_INLINE double power_of_two(int exponent) {
  return __builtin_bit_cast(double, (int64_t{1023} + exponent) << 52);
}

HWY_INLINE Doubles flushed_below(Doubles x, double normal_min) {
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(normal_min)), hn::And(x, splat(-0.0)), x);
}

HWY_INLINE Doubles rounded_by(const Rounder& format, Doubles x) {
  const Doubles place = hn::Mul(hn::Max(leading_bit(x), splat(format.normal_min)),
                                splat(power_of_two(-format.fraction_bits)));
  Doubles result = hn::Mul(to_integer(hn::Mul(x, inverse(place)), format.rounding), place);
  result = hn::IfThenElse(hn::Gt(result, splat(format.largest)), splat(format.above), result);
  result = hn::IfThenElse(hn::Lt(result, splat(-format.largest)), splat(format.below), result);
  if (format.flushes) result = flushed_below(result, format.normal_min);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), splat(__builtin_inf())), result, x);
}

HWY_INLINE Doubles sum_to_odd(Doubles a, Doubles b, FloatRounding rounding) {
  Doubles sum = hn::Add(a, b);
  const Doubles part_of_b = hn::Sub(sum, a);
  const Doubles lost = hn::Add(hn::Sub(a, hn::Sub(sum, part_of_b)), hn::Sub(b, part_of_b));
  const Longs truncated = hn::Add(raw(sum), hn::ShiftRight<63>(raw(hn::Xor(lost, sum))));
  sum = hn::IfThenElse(hn::Gt(hn::Abs(lost), splat(0.0)),
                       from_raw(hn::Or(truncated, hn::Set(as_longs, 1))), sum);
  if (rounding != FloatRounding::down) return sum;
  return hn::IfThenElse(hn::Eq(sum, splat(0.0)), hn::And(hn::Or(a, b), splat(-0.0)), sum);
}

/// One vector of floats.
struct Halves {
  HWY_INLINE static Halves of(Floats x) {
    const hn::Half<hn::ScalableTag<float>> as_half;
    return {{hn::PromoteTo(as_doubles, hn::LowerHalf(as_half, x)),
             hn::PromoteTo(as_doubles, hn::UpperHalf(as_half, x))}};
  }
  HWY_INLINE static Halves at(const double* from) {
    return {{hn::LoadU(as_doubles, from), hn::LoadU(as_doubles, from + lanes / 2)}};
  }
  HWY_INLINE static Halves all(double value) { return {{splat(value), splat(value)}}; }
  HWY_INLINE void store(double* to) const {
    hn::StoreU(half[0], as_doubles, to);
    hn::StoreU(half[1], as_doubles, to + lanes / 2);
  }

  Doubles half[2];
};

class Emulation {
 public:
  HWY_INLINE Emulation(const DatapathJob& job, Index channel)
      : job_(job),
        arithmetic_(job.arithmetic),
        path_(arithmetic_.path),
        operands_(job, channel),
        channel_(channel) {}

  HWY_INLINE void run() {
    const LaneOrder& order = job_.order;
    Halves waiting[most_waiting_lanes];
    for (Index lane = 0, first = 0, top = 0; lane < order.lane_count;
         first = order.lanes[lane++].end) {
      Halves sum = Halves::all(0);
      if (lane == 0 && job_.first_bias != nullptr)
        sum = start(Halves::at(job_.first_bias + channel_));
      const Index end = order.lanes[lane].end;
      if (path_.products == SumPath::Products::aligned) {
        for (Index term = first; term < end; term += path_.block.size)
          sum = add_block(sum, term, smaller(term + path_.block.size, end));
      } else {
        for_each_term(first, end, [&](Index h, Doubles x, Doubles w) {
          sum.half[h] = add(sum.half[h], product(x, w), h);
        });
      }
      for (Index joined = 0; joined < order.lanes[lane].joins; ++joined)
        sum = add(waiting[--top], sum);
      waiting[top++] = sum;
    }
    if (job_.last_bias != nullptr)
      waiting[0] = add(waiting[0], Halves::at(job_.last_bias + channel_));
    waiting[0].store(job_.totals + channel_);
    overflows_.store(job_.overflows + channel_);
  }

 private:
  template <class Work>
  HWY_INLINE void for_each_term(Index first, Index end, Work work) const {
    for (Index term = first; term < end; ++term) {
      const float* found = operands_.find(term);
      if (found == nullptr) continue;
      Halves x = job_.is_depthwise ? Halves::of(operands_.input(found)) : Halves::all(*found);
      Halves w = Halves::of(operands_.weight(term));
#pragma GCC unroll 2
      for (Index h = 0; h < 2; ++h) {
        if (path_.flush.inputs) {
          x.half[h] = flushed_below(x.half[h], arithmetic_.input_min);
          w.half[h] = flushed_below(w.half[h], arithmetic_.weight_min);
        }
        work(h, x.half[h], w.half[h]);
      }
    }
  }

  HWY_INLINE Halves start(const Halves& bias) {
    if (path_.integer_bits > 0) return add(Halves::all(0), bias);
    return {{rounded_by(arithmetic_.accumulator, bias.half[0]),
             rounded_by(arithmetic_.accumulator, bias.half[1])}};
  }

  [[nodiscard]] HWY_INLINE Doubles product(Doubles x, Doubles w) const {
    const bool is_rounded = path_.products == SumPath::Products::rounded && path_.integer_bits == 0;
    return is_rounded ? rounded_by(arithmetic_.product, hn::Mul(x, w)) : hn::Mul(x, w);
  }

  HWY_INLINE Doubles add(Doubles a, Doubles b, Index h) {
    if (path_.integer_bits == 0)
      return rounded_by(arithmetic_.accumulator, sum_to_odd(a, b, path_.rounding));
    const double half = power_of_two(path_.integer_bits - 1);
    const Doubles sum = hn::Add(a, b);
    const Doubles held = hn::Min(hn::Max(sum, splat(-half)), splat(half - 1));
    if (HWY_LIKELY(hn::AllTrue(as_doubles, hn::Eq(held, sum)))) return sum;
    overflows_.half[h] = hn::IfThenElse(hn::Eq(held, sum), overflows_.half[h], splat(1.0));
    if (path_.overflow == SumPath::Overflow::saturate) return held;
    const Doubles periods =
        to_integer(hn::Mul(hn::Add(sum, splat(half)), splat(0.5 / half)), FloatRounding::down);
    return hn::Sub(sum, hn::Mul(periods, splat(2 * half)));
  }

  HWY_INLINE Halves add(const Halves& a, const Halves& b) {
    return {{add(a.half[0], b.half[0], 0), add(a.half[1], b.half[1], 1)}};
  }

  [[nodiscard]] HWY_INLINE Halves add_block(const Halves& sum, Index first, Index end) const {
    const auto leading = [](Doubles x, double normal_min) {
      return hn::Max(leading_bit(x), splat(normal_min));
    };
    const auto unless_zero = [](Doubles x, Doubles power) {
      return hn::IfThenZeroElse(hn::Eq(x, splat(0.0)), power);
    };
    Halves special = sum;
    Halves top;
    for (Index h = 0; h < 2; ++h) {
      top.half[h] = hn::Max(
          splat(
              power_of_two(path_.block.least_exponent < -900 ? -900 : path_.block.least_exponent)),
          unless_zero(sum.half[h], leading(sum.half[h], arithmetic_.accumulator.normal_min)));
    }
    for_each_term(first, end, [&](Index h, Doubles x, Doubles w) {
      const Doubles exact = hn::Mul(x, w);
      special.half[h] = hn::Add(special.half[h], exact);
      top.half[h] =
          hn::Max(top.half[h], unless_zero(exact, hn::Mul(leading(x, arithmetic_.input_min),
                                                          leading(w, arithmetic_.weight_min))));
    });

    Halves place;
    Halves per_place;
    Halves total;
    for (Index h = 0; h < 2; ++h) {
      place.half[h] = hn::Mul(top.half[h], splat(power_of_two(-path_.block.fraction_bits)));
      per_place.half[h] = inverse(place.half[h]);
      total.half[h] = to_integer(hn::Mul(sum.half[h], per_place.half[h]), path_.block.rounding);
    }
    for_each_term(first, end, [&](Index h, Doubles x, Doubles w) {
      total.half[h] = hn::Add(total.half[h], to_integer(hn::Mul(hn::Mul(x, w), per_place.half[h]),
                                                        path_.block.rounding));
    });
    for (Index h = 0; h < 2; ++h) {
      const Doubles result = hn::Add(
          rounded_by(arithmetic_.accumulator, hn::Mul(total.half[h], place.half[h])), splat(0.0));
      total.half[h] = hn::IfThenElse(hn::Lt(hn::Abs(special.half[h]), splat(__builtin_inf())),
                                     result, special.half[h]);
    }
    return total;
  }

  const DatapathJob& job_;
  const DatapathSum& arithmetic_;
  const SumPath& path_;
  const Operands operands_;
  Index channel_;
  Halves overflows_ = Halves::all(0);
};

}  // namespace

void sum_on_datapath(const DatapathJob& job) {
  if (job.output != nullptr)
    return job.order.is_fused ? sum_row_natively<true>(job) : sum_row_natively<false>(job);
  for (Index channel = 0; channel < job.channels; channel += lanes) Emulation(job, channel).run();
}

void widen_floats(const std::byte* elements, DType dtype, Index count, float* floats) {
  with_any_format(dtype, [&]<class Format>(Format) {
    const auto* from = reinterpret_cast<const typename Format::Bits*>(elements);
    for (Index i = 0; i < count; i += lanes)
      store_first(bits_of(Format::widen(load_before(from + i, from + count))),
                  smaller(count - i, lanes), reinterpret_cast<int32_t*>(floats + i));
  });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
