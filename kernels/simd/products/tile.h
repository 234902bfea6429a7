#pragma once

// A product's innermost loops: a few rows by one panel, with the sums in registers.

#include "kernels/simd/products/float_epilogue.h"
#include "kernels/simd/products/panel_readers.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// Up to this many rows have tiles of their own size, which also read kept weights as they are.
inline constexpr Index few_rows = 4;

struct Tile {
  const ProductJob& job;
  const int32_t* rows;
  Index row_stride;
  const std::byte* panel;
  Index words;
  int32_t* sums;  ///< rows of tile_columns. If null, fp32 sums go straight to the output:
  Range output_rows;
  Index first_column;
  /// With each word, a whole tile fetches this address into the cache and moves it on.
  std::uintptr_t ahead;
  Index ahead_step;
};
using TileMultiplier = void (*)(const Tile& tile);

template <class Step, Index Rows, Index Vectors, class Reader>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  // Few rows use weights as fast as memory gives them, so they fetch their own.
  constexpr Index own_distance = 4096;
  constexpr Index row_bytes = Reader::form.row_bytes(Vectors);
  Ints sums[Rows * Vectors];
#pragma GCC unroll 32
  for (Ints& sum : sums) sum = splat(0);
  Reader reader(tile.panel, Vectors, tile.job);
  const int32_t* const rows = tile.rows;
  const Index row_stride = tile.row_stride;
  const Index words = tile.words;
  const Index ahead_step = tile.ahead_step;
  std::uintptr_t ahead = tile.ahead;
  for (Index word = 0; word < words; ++word, ahead += ahead_step, reader.leave_row()) {
    reader.enter_row(word);
    if constexpr (Rows == tile_rows) {
      prefetch_for_later(ahead);
    } else {
#pragma GCC unroll 4
      for (Index line = 0; line < row_bytes; line += 64)
        prefetch_for_later(reinterpret_cast<std::uintptr_t>(reader.at) + own_distance + line);
    }
    Ints weights[Vectors];
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) weights[v] = reader.read(v);
#pragma GCC unroll 8
    for (Index row = 0; row < Rows; ++row) {
      const Ints input = splat(rows[row * row_stride + word]);
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v)
        sums[row * Vectors + v] = Step::accumulate(sums[row * Vectors + v], input, weights[v]);
    }
  }
  int32_t* const results = tile.sums;
  if constexpr (std::is_same_v<Step, Fp32Step> && std::is_same_v<Reader, WordReader>) {
    if (results == nullptr) {
      const Fp32Writer writer(tile.job);
      const auto [first, last] = tile.output_rows;
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) {
        const Index column = tile.first_column + v * lanes;
        writer.write<Rows, Vectors>(sums + v, last - first, first, column,
                                    v + 1 < Vectors ? lanes : tile.job.columns - column);
      }
      return;
    }
  }
#pragma GCC unroll 32
  for (Index i = 0; i < Rows * Vectors; ++i)
    store(sums[i], results + i / Vectors * tile_columns + i % Vectors * lanes);
}

/// For a panel of full width.
template <class Step, class Reader>
HWY_INLINE TileMultiplier few_row_multiplier(Index rows) {
  if (rows == 1) return multiply_tile<Step, 1, tile_vectors, Reader>;
  return rows == 2 ? multiply_tile<Step, 2, tile_vectors, Reader>
                   : multiply_tile<Step, few_rows, tile_vectors, Reader>;
}

/// For a panel of words. The tile may have more rows than are asked for, up to tile_rows.
template <class Step, Index Vectors = tile_vectors>
HWY_INLINE TileMultiplier tile_multiplier(Index rows, Index vectors) {
  if (vectors == tile_vectors && rows <= few_rows)
    return few_row_multiplier<Step, WordReader>(rows);
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return tile_multiplier<Step, Vectors - 1>(rows, vectors);
  }
  return multiply_tile<Step, tile_rows, Vectors, WordReader>;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
