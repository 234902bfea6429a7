// Convolutions and matrix products as one matrix product.
//
// A block of columns is packed once, as panels of one tile's width. Then a few rows at a time are
// packed, multiplied with each panel, and finished while their sums are still in the cache.

#include <new>

#include "kernels/simd/finisher.h"
#include "kernels/simd/packing.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

constexpr Index column_block_bytes = 768 << 10;
constexpr Index row_block_bytes = 160 << 10;
constexpr Index most_block_rows = 48;
constexpr Index most_block_columns = 2048;

template <class Arithmetic, Index Vectors>
HWY_NOINLINE void multiply_tile(const int32_t* rows, Index row_stride, const int32_t* panel,
                                Index words, int32_t* sums) {
  Ints tile[tile_rows * Vectors];
#pragma GCC unroll 32
  for (Ints& sum : tile) sum = splat(0);
  for (Index word = 0; word < words; ++word, panel += Vectors * lanes) {
#pragma GCC unroll 8
    for (Index row = 0; row < tile_rows; ++row) {
      const Ints input = splat(rows[row * row_stride + word]);
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) {
        tile[row * Vectors + v] =
            Arithmetic::accumulate(tile[row * Vectors + v], input, load(panel + v * lanes));
      }
    }
  }
#pragma GCC unroll 32
  for (Index i = 0; i < tile_rows * Vectors; ++i)
    store(tile[i], sums + i / Vectors * tile_columns + i % Vectors * lanes);
}

template <class Arithmetic, Index Vectors = tile_vectors>
HWY_INLINE auto tile_multiplier(Index vectors) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return tile_multiplier<Arithmetic, Vectors - 1>(vectors);
  }
  return &multiply_tile<Arithmetic, Vectors>;
}

bool meets_padding(const ProductJob& job) {
  bool meets = false;
  for (const Axis& axis : job.axes) {
    const Index last =
        (axis.output - 1) * axis.stride - axis.pad + (axis.kernel - 1) * axis.dilation;
    meets = meets || axis.pad > 0 || last >= axis.input || axis.dilation < 0;
  }
  return meets;
}

/// The job of packing scales that are tensors of their own.
ProductJob scales_job(ProductJob job) {
  job.channels /= block_size;
  job.input_type = job.weight_type = job.scale_type;
  job.input = job.input_scales;
  job.weights = job.weight_scales;
  return job;
}

template <class Arithmetic>
class Product {
 public:
  explicit Product(const ProductJob& job)
      : job_(job),
        packer_(job),
        // An odd number of cache lines, so that the rows of a tile do not compete for one set.
        row_stride_((divide_up(packer_.words + lanes + scale_room(lanes), 16) | 1) * 16),
        block_rows_(fitting(row_block_bytes / (4 * row_stride_), tile_rows, most_block_rows)),
        panel_words_((packer_.words + 3 + scale_room(3)) * tile_columns),
        block_columns_(fitting(column_block_bytes / (4 * packer_.words), tile_columns,
                               smaller(round_up(job.columns, tile_columns), most_block_columns))) {}

  [[nodiscard]] Index scratch_bytes() const {
    return 4 * (rows_words() + panels_words()) + block_columns_ / lanes * Index{sizeof(Finisher)};
  }

  bool run(Range rows, Range columns, std::byte* scratch) {
    rows_ = reinterpret_cast<int32_t*>(scratch);
    panels_ = rows_ + rows_words();
    finishers_ = reinterpret_cast<Finisher*>(panels_ + panels_words());
    for (Index first = columns.first; first < columns.last; first += block_columns_) {
      if (!run_block(rows, {first, smaller(first + block_columns_, columns.last)})) return false;
    }
    return true;
  }

 private:
  static constexpr bool is_float = per_word<Arithmetic> == 1;
  static constexpr bool keeps_zero_points = per_word<Arithmetic> == 4;

  /// Its scales are packed after its values, in each row and in each panel.
  static constexpr bool has_scales = std::is_same_v<Arithmetic, BlockArithmetic>;

  [[nodiscard]] Index scale_room(Index slack) const {
    return has_scales ? packer_.words / block_size + slack : 0;
  }
  [[nodiscard]] Index scales_in_row() const { return packer_.words + lanes; }
  [[nodiscard]] Index scales_in_panel(Index stride) const { return (packer_.words + 3) * stride; }

  static Index fitting(Index room, Index step, Index most) {
    return smaller(larger(room / step, 1) * step, most);
  }
  [[nodiscard]] Index rows_words() const { return block_rows_ * row_stride_; }
  [[nodiscard]] Index panels_words() const {
    return round_up(block_columns_ / tile_columns * panel_words_, 16);
  }

  struct Block {
    Index first_row;
    Index count;
    const int32_t* words;
    Index stride;
  };

  Block fetch_rows(Index first_row, Index count) {
    // Whole tiles of fp32 pixels are packed already.
    if (std::is_same_v<typename Arithmetic::Input, int32_t> && packer_.is_pointwise &&
        count % tile_rows == 0) {
      return {first_row, count,
              reinterpret_cast<const int32_t*>(job_.input) + first_row * job_.channels,
              job_.channels};
    }
    packer_.pack_rows(first_row, count, rows_, row_stride_);
    if constexpr (has_scales)
      Packer<Arithmetic>(scales_job(job_))
          .pack_rows(first_row, count, rows_ + scales_in_row(), row_stride_);
    // Leftovers in the rest of the last tile could be subnormal, and slow.
    std::memset(rows_ + count * row_stride_, 0,
                (round_up(count, tile_rows) - count) * row_stride_ * 4);
    return {first_row, count, rows_, row_stride_};
  }

  bool run_block(Range rows, Range columns) {
    const Index vectors = divide_up(columns.last - columns.first, lanes);
    const auto panel_of = [&](Index v) { return panels_ + v / tile_vectors * panel_words_; };
    const auto width_of = [&](Index v) {
      return smaller(tile_vectors, vectors - v / tile_vectors * tile_vectors);
    };
    for (Index v = 0; v < vectors; ++v) {
      int32_t* packed = panel_of(v) + v % tile_vectors * lanes;
      const Index stride = width_of(v) * lanes;
      packer_.pack_columns(columns.first + v * lanes, packed, stride);
      if (is_float && meets_padding(job_) && !is_finite(packed, stride, packer_.words))
        return false;
      if constexpr (has_scales) {
        int32_t* scales = packed + scales_in_panel(stride);
        Packer<Arithmetic>(scales_job(job_))
            .pack_columns(columns.first + v * lanes, scales, stride);
        if (meets_padding(job_) && !is_finite(scales, stride, scale_room(0))) return false;
      }
      new (finishers_ + v)
          Finisher(job_, columns.first + v * lanes, column_correction(packed, stride));
    }

    for (Index first_row = rows.first; first_row < rows.last; first_row += block_rows_) {
      const Index count = smaller(block_rows_, rows.last - first_row);
      const Block block = fetch_rows(first_row, count);
      if constexpr (keeps_zero_points) find_row_corrections(count);
      for (Index v = 0; v < vectors; v += tile_vectors) {
        multiply_panel(panel_of(v), width_of(v), finishers_ + v, block);
      }
    }

    for (Index v = 0; v < vectors; ++v) {
      if (!finishers_[v].is_sound()) return false;
    }
    return true;
  }

  void multiply_panel(const int32_t* panel, Index vectors, Finisher* finishers,
                      const Block& block) {
    const Index count = block.count;
    alignas(64) int32_t sums[most_block_rows * tile_columns];
    const auto multiply_words = [&]<class Step>(Step, Index first, Index words) {
      const auto multiply = tile_multiplier<Step>(vectors);
      for (Index row = 0; row < count; row += tile_rows) {
        multiply(block.words + row * block.stride + first, block.stride,
                 panel + first * vectors * lanes, words, sums + row * tile_columns);
      }
    };
    const auto finish = [&](const auto* finished) {
      for (Index v = 0; v < vectors; ++v)
        finishers[v].finish(finished + v * lanes, tile_columns, block.first_row, count);
    };

    if constexpr (has_wide_sums<Arithmetic>) {
      // 256 products of an int16 and an int8 less its zero point fit an int32.
      constexpr Index safe_words = 128;
      alignas(64) int64_t wide[most_block_rows * tile_columns];
      std::memset(wide, 0, count * tile_columns * sizeof(int64_t));
      const auto add_up = [&](auto step, int shift) {
        const hn::Rebind<int32_t, decltype(as_longs)> as_half;
        for (Index first = 0; first < packer_.words; first += safe_words) {
          multiply_words(step, first, smaller(safe_words, packer_.words - first));
          for (Index row = 0; row < count * tile_columns; row += tile_columns) {
            for (Index i = row; i < row + vectors * lanes; i += lanes / 2) {
              const Longs part =
                  hn::ShiftLeftSame(hn::PromoteTo(as_longs, hn::Load(as_half, sums + i)), shift);
              hn::Store(hn::Add(hn::Load(as_longs, wide + i), part), as_longs, wide + i);
            }
          }
        }
      };
      add_up(Arithmetic{}, 0);
      if constexpr (std::is_same_v<Arithmetic, SplitArithmetic>)
        add_up(SplitArithmetic::HighBytes{}, 8);
      finish(wide);
    } else if constexpr (has_scales) {
      alignas(64) int32_t totals[most_block_rows * tile_columns];
      std::memset(totals, 0, count * tile_columns * sizeof(int32_t));
      const int32_t* weight_scales = panel + scales_in_panel(vectors * lanes);
      for (Index b = 0; b < scale_room(0); ++b, weight_scales += vectors * lanes) {
        multiply_words(Arithmetic{}, b * block_size, block_size);
        for (Index row = 0; row < count; ++row) {
          const Floats input_scale =
              floats_of(splat(block.words[row * block.stride + scales_in_row() + b]));
          for (Index i = 0; i < vectors * lanes; i += lanes) {
            const Index at = row * tile_columns + i;
            const Floats scale = hn::Mul(input_scale, floats_of(load(weight_scales + i)));
            store(Arithmetic::accumulate(load(totals + at), load(sums + at), bits_of(scale)),
                  totals + at);
          }
        }
      }
      finish(totals);
    } else {
      multiply_words(Arithmetic{}, 0, packer_.words);
      for (Index row = 0; keeps_zero_points && job_.weight_zp != 0 && row < count; ++row) {
        for (int32_t* sum = sums + row * tile_columns;
             sum < sums + row * tile_columns + vectors * lanes; sum += lanes) {
          store(hn::Add(load(sum), row_corrections_[row]), sum);
        }
      }
      finish(sums);
    }
  }

  /// Padding is multiplied here and skipped by the plain loops. That is the same for finite
  /// weights.
  static bool is_finite(const int32_t* column, Index stride, Index words) {
    Ints largest = splat(0);
    for (Index word = 0; word < words; ++word) {
      largest = hn::Max(largest, hn::And(load(column + word * stride), splat(INT32_MAX)));
    }
    return hn::AllTrue(as_ints, hn::Lt(largest, bits_of(infinity())));
  }

  // With the zero points left in, sum (a - za)(w - zw) = sum aw - za sum (w - zw) - zw sum a.

  Ints column_correction(const int32_t* column, Index stride) const {
    if constexpr (!keeps_zero_points) return splat(0);
    Ints sum = splat(static_cast<int32_t>(-packer_.depth * job_.weight_zp));
    for (Index word = 0; word < packer_.words; ++word) {
      sum = Arithmetic::accumulate(sum, splat(0x01010101), load(column + word * stride));
    }
    return hn::Mul(sum, splat(Arithmetic::input_offset(job_) - job_.input_zp));
  }

  void find_row_corrections(Index count) {
    for (Index row = 0; row < count && job_.weight_zp != 0; ++row) {
      const int32_t* words = rows_ + row * row_stride_;
      Ints sum = splat(0);
      for (Index word = 0; word < packer_.words; word += lanes) {
        sum = Arithmetic::accumulate(sum, load(words + word), splat(0x01010101));
      }
      row_corrections_[row] = hn::Mul(hn::SumOfLanes(as_ints, sum), splat(-job_.weight_zp));
    }
  }

  Ints row_corrections_[keeps_zero_points ? most_block_rows : 1];
  const ProductJob& job_;
  const Packer<Arithmetic> packer_;
  const Index row_stride_;
  const Index block_rows_;
  const Index panel_words_;
  const Index block_columns_;
  int32_t* rows_ = nullptr;
  int32_t* panels_ = nullptr;
  Finisher* finishers_ = nullptr;
};

}  // namespace

Index product_scratch(const ProductJob& job) {
  return with_dense_arithmetic(
      job, [&]<class Arithmetic>(Arithmetic) { return Product<Arithmetic>(job).scratch_bytes(); });
}

bool product(const ProductJob& job, Range rows, Range columns, std::byte* scratch) {
  return with_dense_arithmetic(job, [&]<class Arithmetic>(Arithmetic) {
    return Product<Arithmetic>(job).run(rows, columns, scratch);
  });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
