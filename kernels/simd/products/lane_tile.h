#pragma once

// A tile of fp32 sums in a datapath's order: lane by lane, with rounded or fused products.

#include "kernels/simd/datapath_job.h"
#include "kernels/simd/products/tile.h"

namespace tosaref::simd::TOSAREF_TARGET {

template <class Step, Index Rows, Index Vectors>
HWY_NOINLINE void multiply_in_lanes(const Tile& tile) {
  constexpr Index count = Rows * Vectors;
  const LaneOrder order = *tile.job.order;
  const auto* panel = reinterpret_cast<const int32_t*>(tile.panel);
  const auto bias = [&](const float* biases, Index i) {
    return hn::LoadU(as_floats, biases + tile.first_column + i % Vectors * lanes);
  };
  const int32_t* const rows = tile.rows;
  const Index row_stride = tile.row_stride;
  std::uintptr_t ahead = tile.ahead;
  const Index ahead_step = tile.ahead_step;
  Floats waiting[most_waiting_lanes][count];
  Ints sums[count];
  for (Index lane = 0, term = 0, top = 0;; ++lane, ++top) {
#pragma GCC unroll 32
    for (Ints& sum : sums) sum = splat(0);
    if (lane == 0 && order.first_bias != nullptr) {
#pragma GCC unroll 32
      for (Index i = 0; i < count; ++i) sums[i] = bits_of(bias(order.first_bias, i));
    }
    for (const Index end = order.lanes[lane].end; term < end; ++term, ahead += ahead_step) {
      const Index word = order.terms[term];
      prefetch_for_later(ahead);
      Ints weights[Vectors];
#pragma GCC unroll 4
      for (Index v = 0; v < Vectors; ++v) weights[v] = load(panel + (word * Vectors + v) * lanes);
#pragma GCC unroll 8
      for (Index row = 0; row < Rows; ++row) {
        const Ints input = splat(rows[row * row_stride + word]);
#pragma GCC unroll 4
        for (Index v = 0; v < Vectors; ++v)
          sums[row * Vectors + v] = Step::accumulate(sums[row * Vectors + v], input, weights[v]);
      }
    }
    for (Index joined = 0; joined < order.lanes[lane].joins; ++joined) {
      --top;
#pragma GCC unroll 32
      for (Index i = 0; i < count; ++i)
        sums[i] = bits_of(hn::Add(waiting[top][i], floats_of(sums[i])));
    }
    if (lane + 1 == order.lane_count) break;
#pragma GCC unroll 32
    for (Index i = 0; i < count; ++i) waiting[top][i] = floats_of(sums[i]);
  }
  if (order.last_bias != nullptr) {
#pragma GCC unroll 32
    for (Index i = 0; i < count; ++i)
      sums[i] = bits_of(hn::Add(floats_of(sums[i]), bias(order.last_bias, i)));
  }
  int32_t* const results = tile.sums;
#pragma GCC unroll 32
  for (Index i = 0; i < count; ++i)
    store(sums[i], results + i / Vectors * tile_columns + i % Vectors * lanes);
}

template <class Step, Index Vectors = tile_vectors>
HWY_INLINE TileMultiplier lane_multiplier(Index rows, Index vectors) {
  if (vectors == tile_vectors && rows == 1) return multiply_in_lanes<Step, 1, tile_vectors>;
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return lane_multiplier<Step, Vectors - 1>(rows, vectors);
  }
  return multiply_in_lanes<Step, tile_rows, Vectors>;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
