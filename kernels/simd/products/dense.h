#pragma once

// Convolutions and matrix products as one matrix product.
//
// Weights are packed as panels of one tile's width, or come so from an earlier run. The smaller
// operand stays in the cache while the other passes by in blocks, and sums are finished while they
// are still there too.

#include <new>

#include "kernels/simd/products/finisher.h"
#include "kernels/simd/products/lane_tile.h"
#include "kernels/simd/products/packing.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// The job of packing scales that are tensors of their own.
HWY_INLINE ProductJob scales_job(ProductJob job) {
  job.channels /= block_size;
  job.input_type = job.weight_type = job.scale_type;
  job.input = job.input_scales;
  job.weights = job.weight_scales;
  return job;
}

template <class Arithmetic>
class Dense {
 public:
  explicit Dense(const ProductJob& job)
      : job_(job),
        packer_(job),
        // An odd number of cache lines, so that the rows of a tile do not compete for one set.
        row_stride_((divide_up(correction_in_row() + 1, 16) | 1) * 16),
        panel_words_((packer_.words + 3 + scale_room(3)) * tile_columns),
        block_rows_(fitting(row_block_bytes / (4 * row_stride_), tile_rows, strip_rows)),
        block_panels_(smaller(fitting(cache_bytes / (4 * panel_words_), 1, most_block_panels),
                              divide_up(job.columns, tile_columns))) {
    const Index rows = job.rows();
    if (rows <= block_rows_ || (rows <= job.columns && 4 * rows * row_stride_ <= cache_bytes)) {
      block_rows_ = round_up(rows, tile_rows);
      block_panels_ = 1;
    }
  }

  [[nodiscard]] Index scratch_bytes() const {
    return 4 * (rows_words() + panels_words()) +
           block_panels_ * tile_vectors * Index{sizeof(Finisher)};
  }

  bool run(Range rows, Range columns, std::byte* scratch) {
    rows_ = reinterpret_cast<int32_t*>(scratch);
    panels_ = rows_ + rows_words();
    finishers_ = reinterpret_cast<Finisher*>(panels_ + panels_words());
    const Index step = block_panels_ * tile_columns;
    for (Index first = columns.first; first < columns.last; first += step) {
      if (!run_block(rows, {first, smaller(first + step, columns.last)})) return false;
    }
    return true;
  }

 private:
  using Step = typename Arithmetic::Step;

  static constexpr Index cache_bytes = 768 << 10;
  static constexpr Index row_block_bytes = 160 << 10;
  static constexpr Index most_block_panels = 2048 / tile_columns;
  /// Rows whose sums are finished together.
  static constexpr Index strip_rows = 48;
  /// 256 products of an int16 and an int8 less its zero point fit an int32.
  static constexpr Index safe_words = 128;

  static constexpr bool is_float = per_word<Arithmetic> == 1;
  static constexpr bool keeps_zero_points = per_word<Arithmetic> == 4;
  static constexpr bool is_watched = std::is_same_v<Arithmetic, WatchedArithmetic>;
  /// Its scales are packed after its values, in each row and in each panel.
  static constexpr bool has_scales = std::is_same_v<Arithmetic, BlockArithmetic>;
  /// Sums in a narrow type take longer than unpacking their weights does.
  static constexpr bool waits_for_memory =
      !has_scales &&
      (!is_float || std::is_same_v<Step, Fp32Step> || std::is_same_v<Step, ExactProductStep>);

  [[nodiscard]] Index scale_room(Index slack) const {
    return has_scales ? packer_.words / block_size + slack : 0;
  }
  [[nodiscard]] Index scales_in_row() const { return packer_.words + lanes; }
  [[nodiscard]] Index correction_in_row() const { return scales_in_row() + scale_room(lanes); }
  [[nodiscard]] Index scales_in_panel(Index stride) const { return (packer_.words + 3) * stride; }

  static Index fitting(Index room, Index step, Index most) {
    return smaller(larger(room / step, 1) * step, most);
  }
  [[nodiscard]] Index rows_words() const { return block_rows_ * row_stride_; }
  [[nodiscard]] Index panels_words() const { return round_up(block_panels_ * panel_words_, 16); }

  struct Rows {
    Index first;
    Index count;
    const int32_t* words;
    Index stride;
  };

  struct Panel {
    [[nodiscard]] const int32_t* words() const { return reinterpret_cast<const int32_t*>(data); }

    const std::byte* data;
    Index first_column;
    Index vectors;
    Index row_bytes;
    TileMultiplier own_multiplier;  ///< set if the weights are not words yet
    Finisher* finishers;
  };

  bool run_block(Range rows, Range columns) {
    const Index vectors = divide_up(columns.last - columns.first, lanes);
    const Index count = divide_up(vectors, tile_vectors);
    Panel panels[most_block_panels];
    for (Index p = 0; p < count; ++p) {
      panels[p] =
          fetch_panel(p, columns.first + p * tile_columns,
                      smaller(tile_vectors, vectors - p * tile_vectors), rows.last - rows.first);
    }
    look_ahead(columns.last, count, rows.last - rows.first);

    for (Index first = rows.first; first < rows.last; first += block_rows_) {
      const Rows block = fetch_rows(first, smaller(block_rows_, rows.last - first));
      for (Index p = 0; p < count; ++p) {
        for (Index row = 0; row < block.count; row += strip_rows) {
          const Rows strip{first + row, smaller(strip_rows, block.count - row),
                           block.words + row * block.stride, block.stride};
          if (!multiply(strip, panels[p])) return false;
        }
      }
    }
    for (Index v = 0; v < vectors; ++v) {
      if (!finishers_[v].is_sound()) return false;
    }
    return true;
  }

  Rows fetch_rows(Index first, Index count) {
    // Whole tiles of fp32 pixels are packed already.
    if (std::is_same_v<typename Arithmetic::Input, int32_t> && packer_.is_pointwise &&
        count % tile_rows == 0 && count <= strip_rows) {
      return {first, count, reinterpret_cast<const int32_t*>(job_.input) + first * job_.channels,
              job_.channels};
    }
    if (first == first_packed_row_) return {first, count, rows_, row_stride_};
    first_packed_row_ = first;
    packer_.pack_rows(first, count, rows_, row_stride_);
    if constexpr (has_scales)
      Packer<Arithmetic>(scales_job(job_))
          .pack_rows(first, count, rows_ + scales_in_row(), row_stride_);
    if constexpr (keeps_zero_points) find_row_corrections(count);
    // Leftovers in the rest of the last tile could be subnormal, and slow.
    std::memset(rows_ + count * row_stride_, 0,
                (round_up(count, tile_rows) - count) * row_stride_ * 4);
    return {first, count, rows_, row_stride_};
  }

  Panel fetch_panel(Index slot, Index first_column, Index vectors, Index rows) {
    int32_t* const room = panels_ + slot * panel_words_;
    const Index stride = vectors * lanes;
    Panel panel{
        reinterpret_cast<const std::byte*>(room), first_column, vectors, 4 * stride, nullptr,
        finishers_ + slot * tile_vectors};
    if (job_.kept != nullptr) take_kept(first_column, rows, panel, room);
    for (Index v = 0; v < vectors; ++v) {
      const Index column = first_column + v * lanes;
      int32_t* const packed = room + v * lanes;
      if (job_.kept == nullptr) packer_.pack_columns(column, packed, stride);
      if constexpr (has_scales)
        Packer<Arithmetic>(scales_job(job_))
            .pack_columns(column, packed + scales_in_panel(stride), stride);
      new (panel.finishers + v) Finisher(job_, column, column_correction(column, packed, stride));
    }
    return panel;
  }

  /// Points the panel at the kept weights, or else unpacks them into `room`.
  void take_kept(Index first_column, Index rows, Panel& panel, int32_t* room) const {
    const std::byte* kept = job_.kept->data + first_column / tile_columns * job_.kept->panel_bytes;
    with_reader<Arithmetic>(job_, [&]<class Reader> {
      if constexpr (waits_for_memory && std::is_same_v<Reader, WordReader>) {
        panel.data = kept;
      } else if constexpr (waits_for_memory) {
        if (rows > few_rows || job_.order != nullptr || panel.vectors < tile_vectors ||
            (is_float && packer_.has_padding))
          return unpack_panel(Reader(kept, panel.vectors, job_), packer_.words, room);
        panel.data = kept;
        panel.row_bytes = Reader::form.row_bytes(tile_vectors);
        panel.own_multiplier = few_row_multiplier<Step, Reader>(rows);
      } else if constexpr (!has_scales) {
        unpack_panel(Reader(kept, panel.vectors, job_), packer_.words, room);
        for (int32_t* at = room; at < room + packer_.words * panel.vectors * lanes; at += lanes)
          store(bits_of(Arithmetic::Format::round(floats_of(load(at)))), at);
      }
    });
  }

  /// Has the tiles of this block fetch the next block's weights, a little with each word.
  void look_ahead(Index next_column, Index panels, Index rows) {
    const Index tiles = larger(rows / tile_rows, 1) * panels;
    Index bytes = 0;
    ahead_ = reinterpret_cast<std::uintptr_t>(panels_);
    if (job_.kept != nullptr) {
      // After the last panel come the next layer's.
      ahead_ = reinterpret_cast<std::uintptr_t>(job_.kept->data) +
               next_column / tile_columns * job_.kept->panel_bytes;
      bytes = panels * job_.kept->panel_bytes;
    } else if (next_column < job_.columns && !job_.has_columns_last) {
      const Index column_bytes = packer_.depth * job_.weight_type.size;
      ahead_ = reinterpret_cast<std::uintptr_t>(job_.weights) + next_column * column_bytes;
      bytes = panels * tile_columns * column_bytes;
    }
    ahead_step_ = block_panels_ > 1 ? 0 : smaller(divide_up(bytes, tiles * packer_.words), 64);
  }

  template <class Of>
  [[nodiscard]] TileMultiplier multiplier_for(const Panel& panel, Index rows) const {
    if (panel.own_multiplier != nullptr) return panel.own_multiplier;
    if constexpr (is_float && waits_for_memory) {
      if (job_.order != nullptr) {
        return job_.order->is_fused ? lane_multiplier<ExactProductStep>(rows, panel.vectors)
                                    : lane_multiplier<Fp32Step>(rows, panel.vectors);
      }
    }
    return tile_multiplier<Of>(rows, panel.vectors);
  }

  /// Sums some of the words of each row. Without `sums`, the tiles write the output.
  template <class Of = Step>
  void multiply_words(const Rows& rows, const Panel& panel, Index first, Index words,
                      int32_t* sums) {
    for (Index row = 0; row < rows.count; row += tile_rows, ahead_ += words * ahead_step_) {
      const TileMultiplier multiplier = multiplier_for<Of>(panel, rows.count - row);
      multiplier({job_,
                  rows.words + row * rows.stride + first,
                  rows.stride,
                  panel.data + first * panel.row_bytes,
                  words,
                  sums == nullptr ? nullptr : sums + row * tile_columns,
                  {rows.first + row, rows.first + rows.count},
                  panel.first_column,
                  ahead_,
                  ahead_step_});
    }
  }

  /// Calls work(row, offset) for each vector of sums.
  template <class Work>
  HWY_INLINE static void for_each_sum(const Rows& rows, const Panel& panel, Work work) {
    for (Index row = 0; row < rows.count; ++row) {
      for (Index v = 0; v < panel.vectors; ++v) work(row, row * tile_columns + v * lanes);
    }
  }

  bool multiply(const Rows& rows, const Panel& panel) {
    if (std::is_same_v<Arithmetic, FloatArithmetic<Fp32Format>> && !packer_.has_padding &&
        job_.order == nullptr) {
      multiply_words(rows, panel, 0, packer_.words, nullptr);
      return true;
    }
    alignas(64) std::conditional_t<has_wide_sums<Arithmetic>, int64_t, int32_t>
        sums[strip_rows * tile_columns];
    if constexpr (has_wide_sums<Arithmetic>) {
      std::memset(sums, 0, rows.count * tile_columns * sizeof(int64_t));
      add_wide_sums<Step, 0>(rows, panel, sums);
      if constexpr (std::is_same_v<Arithmetic, SplitArithmetic>)
        add_wide_sums<SplitArithmetic::HighStep, 8>(rows, panel, sums);
    } else if constexpr (is_watched) {
      if (!sum_watched(rows, panel, sums)) return false;
    } else if constexpr (has_scales) {
      sum_blocks(rows, panel, sums);
    } else {
      multiply_words(rows, panel, 0, packer_.words, sums);
    }
    if constexpr (keeps_zero_points) add_row_corrections(rows, panel, sums);
    if constexpr (is_float) {
      if (packer_.has_padding && !(job_.order != nullptr ? ignores_padding(rows, panel, sums)
                                                         : mend_padding(rows, panel, sums)))
        return false;
    }
    for (Index v = 0; v < panel.vectors; ++v)
      panel.finishers[v].finish(sums + v * lanes, tile_columns, rows.first, rows.count);
    return true;
  }

  template <class Of, int Shift>
  void add_wide_sums(const Rows& rows, const Panel& panel, int64_t* totals) {
    alignas(64) int32_t sums[strip_rows * tile_columns];
    for (Index first = 0; first < packer_.words; first += safe_words) {
      multiply_words<Of>(rows, panel, first, smaller(safe_words, packer_.words - first), sums);
      for_each_sum(rows, panel, [&](Index /*row*/, Index at) {
        const auto add = [](Longs part, int64_t* to) {
          hn::Store(hn::Add(hn::Load(as_longs, to), hn::ShiftLeft<Shift>(part)), as_longs, to);
        };
        const WideInts part = WideInts::of(load(sums + at));
        add(part.lower, totals + at);
        add(part.upper, totals + at + lanes / 2);
      });
    }
  }

  /// Declines once a sum is so large that the next words could make it overflow.
  bool sum_watched(const Rows& rows, const Panel& panel, int32_t* totals) {
    constexpr int32_t most = INT32_MAX - 2 * safe_words * 255 * 255;
    alignas(64) int32_t sums[strip_rows * tile_columns];
    std::memset(totals, 0, rows.count * tile_columns * sizeof(int32_t));
    for (Index first = 0; first < packer_.words; first += safe_words) {
      multiply_words(rows, panel, first, smaller(safe_words, packer_.words - first), sums);
      Ints largest = splat(0);
      for_each_sum(rows, panel, [&](Index /*row*/, Index at) {
        const Ints total = hn::Add(load(totals + at), load(sums + at));
        largest = hn::Max(largest, hn::Abs(total));
        store(total, totals + at);
      });
      if (any_negative(hn::Sub(splat(most), largest))) return false;
    }
    return true;
  }

  void sum_blocks(const Rows& rows, const Panel& panel, int32_t* totals) {
    alignas(64) int32_t sums[strip_rows * tile_columns];
    std::memset(totals, 0, rows.count * tile_columns * sizeof(int32_t));
    const Index stride = panel.vectors * lanes;
    for (Index b = 0; b < scale_room(0); ++b) {
      multiply_words(rows, panel, b * block_size, block_size, sums);
      const int32_t* weight_scales = panel.words() + scales_in_panel(stride) + b * stride;
      for_each_sum(rows, panel, [&](Index row, Index at) {
        const Ints input_scale = splat(rows.words[row * rows.stride + scales_in_row() + b]);
        const Floats scale =
            hn::Mul(floats_of(input_scale), floats_of(load(weight_scales + at % tile_columns)));
        store(Step::accumulate(load(totals + at), load(sums + at), bits_of(scale)), totals + at);
      });
    }
  }

  /// Padding is multiplied here and skipped by the plain loops. That is the same unless a weight
  /// there is not finite, and then the sum is NaN. So such sums are made again without it.
  bool mend_padding(const Rows& rows, const Panel& panel, int32_t* sums) const {
    bool is_mended = true;
    for_each_sum(rows, panel, [&](Index row, Index at) {
      if (HWY_LIKELY(hn::AllFalse(as_floats, hn::IsNaN(floats_of(load(sums + at))))) ||
          !packer_.meets_padding(rows.first + row))
        return;
      is_mended = !has_scales;
      const int32_t* inputs = rows.words + row * rows.stride;
      const int32_t* weights = panel.words() + at % tile_columns;
      Ints sum = splat(0);
      packer_.for_each_tap_inside(rows.first + row, [&](Index tap) {
        for (Index k = tap * job_.channels; k < (tap + 1) * job_.channels; ++k)
          sum = Step::accumulate(sum, splat(inputs[k]), load(weights + k * panel.vectors * lanes));
      });
      store(sum, sums + at);
    });
    return is_mended;
  }

  /// On a datapath that skips the padding: whether multiplying it has made no difference.
  bool ignores_padding(const Rows& rows, const Panel& panel, const int32_t* sums) const {
    bool is_same = true;
    for_each_sum(rows, panel, [&](Index row, Index at) {
      const Floats sum = floats_of(load(sums + at));
      auto may_differ = hn::IsNaN(sum);
      if (job_.order->minds_zeros) may_differ = hn::Or(may_differ, hn::Eq(sum, splat(0.0F)));
      const Index width = smaller(job_.columns - panel.first_column - at % tile_columns, lanes);
      if (!hn::AllFalse(as_floats, hn::And(may_differ, hn::FirstN(as_floats, width))))
        is_same = is_same && !packer_.meets_padding(rows.first + row);
    });
    return is_same || !job_.order->skips_padding;
  }

  // With the zero points left in, sum (a - za)(w - zw) = sum aw - za sum (w - zw) - zw sum a.

  Ints column_correction(Index column, const int32_t* packed, Index stride) const {
    const int32_t factor = Arithmetic::input_offset(job_) - job_.input_zp;
    if (!keeps_zero_points || factor == 0) return splat(0);
    // Four sums, because each step waits for the one before.
    Ints sums[4] = {splat(0), splat(0), splat(0), splat(0)};
    if (job_.kept != nullptr) sums[0] = load(job_.kept->column_sums + column);
    for (Index word = 0; job_.kept == nullptr && word < packer_.words; word += 4) {
#pragma GCC unroll 4
      for (Index i = 0; i < 4; ++i) {
        if (word + i < packer_.words)
          sums[i] =
              Step::accumulate(sums[i], splat(0x01010101), load(packed + (word + i) * stride));
      }
    }
    const Ints sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    return hn::Mul(hn::Sub(sum, splat(static_cast<int32_t>(packer_.depth * job_.weight_zp))),
                   splat(factor));
  }

  void find_row_corrections(Index count) {
    for (Index row = 0; row < count && job_.weight_zp != 0; ++row) {
      int32_t* words = rows_ + row * row_stride_;
      Ints sum = splat(0);
      for (Index word = 0; word < packer_.words; word += lanes)
        sum = Step::accumulate(sum, load(words + word), splat(0x01010101));
      words[correction_in_row()] =
          hn::GetLane(hn::Mul(hn::SumOfLanes(as_ints, sum), splat(-job_.weight_zp)));
    }
  }

  void add_row_corrections(const Rows& rows, const Panel& panel, int32_t* sums) const {
    if (job_.weight_zp == 0) return;
    const int32_t* corrections = rows.words + correction_in_row();
    for_each_sum(rows, panel, [&](Index row, Index at) {
      store(hn::Add(load(sums + at), splat(corrections[row * rows.stride])), sums + at);
    });
  }

  const ProductJob& job_;
  const Packer<Arithmetic> packer_;
  const Index row_stride_;
  const Index panel_words_;
  Index block_rows_;
  Index block_panels_;
  int32_t* rows_ = nullptr;
  int32_t* panels_ = nullptr;
  Finisher* finishers_ = nullptr;
  Index first_packed_row_ = -1;
  std::uintptr_t ahead_ = 0;
  Index ahead_step_ = 0;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
