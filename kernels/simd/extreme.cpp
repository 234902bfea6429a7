// ARGMAX and ARGMIN. Each element gets an integer rank, and the first of the highest wins.

#include "kernels/simd/floats.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

/// The best so far, in each lane.
struct Leaders {
  HWY_INLINE void challenge(Ints new_ranks, Ints new_positions) {
    positions = hn::IfThenElse(hn::Gt(new_ranks, ranks), new_positions, positions);
    ranks = hn::Max(ranks, new_ranks);
  }

  Ints ranks = splat(INT32_MIN);
  Ints positions = splat(0);
};

void write_position(const ExtremeJob& job, Index at, int32_t position) {
  const int64_t wide = position;
  job.index_size == 4 ? std::memcpy(job.output + 4 * at, &position, 4)
                      : std::memcpy(job.output + 8 * at, &wide, 8);
}

template <class T, class Rank>
void search(const ExtremeJob& job, Range rows, Rank rank) {
  const auto* input = reinterpret_cast<const T*>(job.input);
  const Index size = job.size;
  const Index channels = job.channels;
  const T* const end = input + job.rows * size * channels;
  for (Index row = rows.first; row < rows.last && channels == 1; ++row) {
    Leaders leaders;
    for (Index i = 0; i < size; i += lanes) {
      const Ints positions = hn::Iota(as_ints, static_cast<int32_t>(i));
      leaders.challenge(
          hn::IfThenElse(hn::Lt(positions, splat(static_cast<int32_t>(size))),
                         rank(load_before(input + row * size + i, end)), splat(INT32_MIN)),
          positions);
    }
    const auto is_best = hn::Eq(leaders.ranks, hn::MaxOfLanes(as_ints, leaders.ranks));
    const Ints candidates = hn::IfThenElse(is_best, leaders.positions, splat(INT32_MAX));
    write_position(job, row, hn::GetLane(hn::MinOfLanes(as_ints, candidates)));
  }
  for (Index row = rows.first; row < rows.last && channels > 1; ++row) {
    for (Index c = 0; c < channels; c += lanes) {
      Leaders leaders;
      for (Index i = 0; i < size; ++i) {
        leaders.challenge(rank(load_before(input + (row * size + i) * channels + c, end)),
                          splat(static_cast<int32_t>(i)));
      }
      int32_t positions[lanes];
      store(leaders.positions, positions);
      for (Index lane = 0; lane < smaller(lanes, channels - c); ++lane)
        write_position(job, row * channels + c + lane, positions[lane]);
    }
  }
}

}  // namespace

void find_extremes(const ExtremeJob& job, Range rows) {
  const Ints reversal = splat(job.is_minimum ? -1 : 0);
  if (!is_floating_point(job.dtype)) {
    return with_size(element_size(job.dtype), [&]<class T>(T) {
      search<T>(job, rows, [=](Ints element) { return hn::Xor(element, reversal); });
    });
  }
  const Ints nan_rank = splat(job.ignores_nan ? INT32_MIN : INT32_MAX);
  with_any_format(job.dtype, [&]<class Format>(Format) {
    search<typename Format::Bits>(job, rows, [=](Ints element) {
      const Floats x = Format::widen(element);
      const Ints sign = hn::Xor(hn::ShiftRight<31>(bits_of(x)), reversal);
      const Ints rank = hn::Sub(hn::Xor(bits_of(hn::Abs(x)), sign), sign);
      return hn::IfThenElse(hn::RebindMask(as_ints, hn::IsNaN(x)), nan_rank, rank);
    });
  });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
