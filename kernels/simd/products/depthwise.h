#pragma once

// DEPTHWISE_CONV2D, with channels in the lanes.
//
// The input lines under one output line are kept widened to 32 bits, with an entry for each output
// channel, so the inner loop only loads, multiplies and adds.

#include <new>

#include "kernels/simd/products/arithmetic.h"
#include "kernels/simd/products/finisher.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {

template <class Arithmetic>
class Depthwise {
 public:
  explicit Depthwise(const ProductJob& job)
      : job_(job),
        y_(job.axes[1]),
        x_(job.axes[2]),
        taps_(y_.kernel * x_.kernel),
        output_pixels_(round_up(x_.output, group_pixels)),
        line_pixels_(larger((output_pixels_ - 1) * x_.stride + (x_.kernel - 1) * x_.dilation + 1,
                            x_.pad + x_.input)),
        vectors_(smaller(larger(lines_bytes / (y_.kernel * line_pixels_ * lanes * 4), 2),
                         divide_up(job.columns, lanes))),
        held_pixels_(output_pixels_ + least_finished) {}

  [[nodiscard]] Index scratch_bytes() const {
    return vectors_ * Index{sizeof(Finisher)} +
           4 * lanes *
               (vectors_ * (taps_ + y_.kernel * line_pixels_ + held_pixels_) + 2 * held_pixels_) +
           y_.kernel * Index{2 * sizeof(Index)};
  }

  /// A row is one line of the output.
  bool run(Range rows, std::byte* scratch) {
    finishers_ = reinterpret_cast<Finisher*>(scratch);
    weights_ = reinterpret_cast<int32_t*>(finishers_ + vectors_);
    lines_ = weights_ + vectors_ * taps_ * lanes;
    sums_ = lines_ + vectors_ * y_.kernel * line_pixels_ * lanes;
    wide_sums_ = reinterpret_cast<int64_t*>(sums_ + vectors_ * held_pixels_ * lanes);
    line_in_slot_ = wide_sums_ + held_pixels_ * lanes;
    slot_of_tap_ = line_in_slot_ + y_.kernel;
    std::memset(lines_, 0, (sums_ - lines_) * 4);

    const Index line_bytes = x_.input * job_.channels * Index{sizeof(Input)};
    const Index band = larger(band_bytes / (y_.stride * line_bytes), 4 * y_.kernel);
    for (Index first_row = rows.first; first_row < rows.last; first_row += band) {
      for (Index first = 0; first < job_.columns; first += vectors_ * lanes) {
        if (!run_pass({first_row, smaller(first_row + band, rows.last)}, first)) return false;
      }
    }
    return true;
  }

 private:
  using Input = typename Arithmetic::Input;
  using Weight = typename Arithmetic::Weight;
  using Step = typename Arithmetic::Step;
  static constexpr bool is_float = per_word<Arithmetic> == 1;

  /// Output pixels whose sums are in registers together.
  static constexpr Index group_pixels = 8;
  /// A pass takes few enough channels for its lines to stay in the first-level cache.
  static constexpr Index lines_bytes = 24 << 10;

  /// A band of lines stays in the second-level cache from one pass to the next.
  static constexpr Index band_bytes = 192 << 10;
  /// Short lines wait for each other, until there are this many pixels to finish.
  static constexpr Index least_finished = 32;

  bool run_pass(Range rows, Index first_column) {
    const Index vectors = smaller(vectors_, divide_up(job_.columns - first_column, lanes));
    prepare_pass(first_column, vectors);
    Index batch = rows.first / y_.output;
    Index oy = rows.first % y_.output;
    Index waiting = 0;
    for (Index row = rows.first; row < rows.last; ++row) {
      fetch_lines(batch, oy, first_column, vectors);
      for (Index v = 0; v < vectors; ++v) {
        int32_t* sums = sums_ + (v * held_pixels_ + waiting) * lanes;
        sum_any_line(v, sums);
        if (is_float && !are_weights_finite_) mend_ends(v, sums);
      }
      waiting += x_.output;
      if (waiting >= least_finished || row + 1 == rows.last) {
        for (Index v = 0; v < vectors; ++v) finish(v, (row + 1) * x_.output - waiting, waiting);
        waiting = 0;
      }
      if (++oy < y_.output) continue;
      oy = 0;
      ++batch;
    }
    for (Index v = 0; v < vectors; ++v) {
      if (!finishers_[v].is_sound()) return false;
    }
    return true;
  }

  HWY_INLINE static Ints widen(Ints bits, int32_t zero_point) {
    if constexpr (is_float) {
      return Arithmetic::widen(bits);
    } else {
      return hn::Sub(bits, splat(zero_point));
    }
  }

  [[nodiscard]] int32_t* line(Index slot, Index v) const {
    return lines_ + (v * y_.kernel + slot) * line_pixels_ * lanes;
  }

  void prepare_pass(Index first_column, Index vectors) {
    are_weights_finite_ = true;
    const auto* weights = reinterpret_cast<const Weight*>(job_.weights);
    for (Index v = 0; v < vectors; ++v) {
      new (finishers_ + v) Finisher(job_, first_column + v * lanes, splat(0));
      for (Index tap = 0; tap < taps_; ++tap) {
        const Weight* row = weights + tap * job_.columns;
        const Ints weight =
            widen(load_before(row + first_column + v * lanes, row + job_.columns), job_.weight_zp);
        if (is_float && !hn::AllTrue(as_floats, hn::IsFinite(floats_of(weight))))
          are_weights_finite_ = false;
        // The multiply-add works on pairs of int16. With the upper one zero, each lane gives one
        // product.
        store(is_float ? weight : hn::And(weight, splat(0xFFFF)),
              weights_ + (v * taps_ + tap) * lanes);
      }
    }
    for (Index slot = 0; slot < y_.kernel; ++slot) line_in_slot_[slot] = -1;
  }

  /// Makes the input lines under an output line ready. A tap in the padding gets no slot.
  void fetch_lines(Index batch, Index oy, Index first_column, Index vectors) {
    const Index top = oy * y_.stride;
    Index next_slot = top / y_.dilation % y_.kernel;
    for (Index ky = 0; ky < y_.kernel; ++ky) {
      const Index y = top - y_.pad + ky * y_.dilation;
      const Index slot = slot_of_tap_[ky] = y < 0 || y >= y_.input ? -1 : next_slot;
      if (++next_slot == y_.kernel) next_slot = 0;
      const Index wanted = batch * y_.input + y;
      if (slot < 0 || line_in_slot_[slot] == wanted) continue;
      line_in_slot_[slot] = wanted;
      for (Index v = 0; v < vectors; ++v)
        widen_line(wanted, first_column + v * lanes, line(slot, v) + x_.pad * lanes);
    }
  }

  void widen_line(Index number, Index first_column, int32_t* to) const {
    const Index channels = job_.channels;
    const Index multiplier = job_.columns == channels ? 1 : job_.columns / channels;
    const Index count = x_.input;
    const int32_t zero_point = job_.input_zp;
    const auto* input = reinterpret_cast<const Input*>(job_.input);
    const Input* const end = input + job_.batches * y_.input * count * channels;
    const Input* from = input + number * count * channels +
                        (multiplier == 1 ? first_column : first_column / multiplier);
    const auto fill = [&](auto spread) {
      const bool is_far_from_end = end - from >= count * channels + lanes;
      const Index next_line = y_.stride * count * channels * Index{sizeof(Input)};
      const Index whole = is_far_from_end ? count : 0;
#pragma GCC unroll 2
      for (Index x = 0; x < whole; ++x) {
        if constexpr (sizeof(Input) == 4)
          prefetch_for_later(reinterpret_cast<std::uintptr_t>(from + x * channels) + next_line);
        store(spread(widen(load(from + x * channels), zero_point)), to + x * lanes);
      }
      for (Index x = whole; x < count; ++x)
        store(spread(widen(load_before(from + x * channels, end), zero_point)), to + x * lanes);
    };
    if (multiplier == 1) return fill([](Ints each) { return each; });
    int32_t channel_of[lanes];
    for (Index lane = 0; lane < lanes; ++lane) {
      channel_of[lane] = static_cast<int32_t>((first_column % multiplier + lane) / multiplier);
    }
    fill([indices = hn::SetTableIndices(as_ints, channel_of)](Ints each) {
      return hn::TableLookupLanes(each, indices);
    });
  }

  /// Loads each input once for all the sums that it enters. Each sum still gets its taps in order.
  template <Index Stride, Index Width>
  HWY_INLINE static void add_known_taps(Ints (&sums)[group_pixels], const int32_t* input,
                                        const int32_t* weights) {
    Ints taps[Width];
#pragma GCC unroll 8
    for (Index kx = 0; kx < Width; ++kx) taps[kx] = load(weights + kx * lanes);
#pragma GCC unroll 32
    for (Index x = 0; x < (group_pixels - 1) * Stride + Width; ++x) {
      const Ints element = load(input + x * lanes);
#pragma GCC unroll 8
      for (Index i = 0; i < group_pixels; ++i) {
        const Index kx = x - i * Stride;
        if (kx >= 0 && kx < Width) sums[i] = Step::accumulate(sums[i], element, taps[kx]);
      }
    }
  }

  /// With a known stride and width, the dilation is 1.
  template <Index KnownStride = 0, Index KnownWidth = 0>
  HWY_NOINLINE void sum_line(Index v, int32_t* results) const {
    const Index step = (KnownStride > 0 ? KnownStride : x_.stride) * lanes;
    for (Index first = 0; first < output_pixels_; first += group_pixels) {
      Ints sums[group_pixels];
#pragma GCC unroll 8
      for (Ints& sum : sums) sum = splat(0);
      for (Index ky = 0; ky < y_.kernel; ++ky) {
        if (slot_of_tap_[ky] < 0) continue;
        const int32_t* input = line(slot_of_tap_[ky], v) + first * step;
        const int32_t* weights = weights_ + (v * taps_ + ky * x_.kernel) * lanes;
        if constexpr (KnownWidth > 0) {
          add_known_taps<KnownStride, KnownWidth>(sums, input, weights);
          continue;
        }
        for (Index kx = 0; kx < x_.kernel; ++kx, input += x_.dilation * lanes) {
          const Ints weight = load(weights + kx * lanes);
#pragma GCC unroll 8
          for (Index i = 0; i < group_pixels; ++i)
            sums[i] = Step::accumulate(sums[i], load(input + i * step), weight);
        }
      }
#pragma GCC unroll 8
      for (Index i = 0; i < group_pixels; ++i) store(sums[i], results + (first + i) * lanes);
    }
  }

  void sum_any_line(Index v, int32_t* sums) const {
    // Only the usual types get code for the usual kernels, to keep the build short.
    if constexpr (!is_float) {
      const Index width = x_.dilation == 1 ? x_.kernel : 0;
      if (width == 3 && x_.stride <= 2)
        return x_.stride == 1 ? sum_line<1, 3>(v, sums) : sum_line<2, 3>(v, sums);
      if (width == 5 && x_.stride == 1) return sum_line<1, 5>(v, sums);
    }
    sum_line(v, sums);
  }

  /// The padding at a line's ends is multiplied, which equals skipping it only for finite weights.
  void mend_ends(Index v, int32_t* sums) const {
    for (Index ox = 0; ox < x_.output; ++ox) {
      const auto is_inside = [&](Index kx) {
        const Index x = ox * x_.stride - x_.pad + kx * x_.dilation;
        return x >= 0 && x < x_.input;
      };
      if (is_inside(0) && is_inside(x_.kernel - 1)) continue;
      Ints sum = splat(0);
      for (Index tap = 0; tap < taps_; ++tap) {
        const Index slot = slot_of_tap_[tap / x_.kernel];
        const Index kx = tap % x_.kernel;
        if (slot < 0 || !is_inside(kx)) continue;
        const Ints input = load(line(slot, v) + (ox * x_.stride + kx * x_.dilation) * lanes);
        sum = Step::accumulate(sum, input, load(weights_ + (v * taps_ + tap) * lanes));
      }
      store(sum, sums + ox * lanes);
    }
  }

  void finish(Index v, Index first_pixel, Index count) {
    const int32_t* sums = sums_ + v * held_pixels_ * lanes;
    if constexpr (has_wide_sums<Arithmetic>) {
      for (Index i = 0; i < count * lanes; i += lanes) {
        const WideInts wide = WideInts::of(load(sums + i));
        std::memcpy(wide_sums_ + i, &wide, sizeof(wide));
      }
      finishers_[v].finish(wide_sums_, lanes, first_pixel, count);
    } else {
      finishers_[v].finish(sums, lanes, first_pixel, count);
    }
  }

  const ProductJob& job_;
  const Axis y_;
  const Axis x_;
  const Index taps_;
  const Index output_pixels_;  ///< of a line, rounded up to whole groups
  const Index line_pixels_;    ///< of an input line with its padding
  const Index vectors_;        ///< of channels in one pass
  const Index held_pixels_;    ///< room for the sums of each vector
  bool are_weights_finite_ = true;
  Finisher* finishers_ = nullptr;
  int32_t* weights_ = nullptr;
  int32_t* lines_ = nullptr;
  int32_t* sums_ = nullptr;
  int64_t* wide_sums_ = nullptr;
  Index* line_in_slot_ = nullptr;
  Index* slot_of_tap_ = nullptr;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
