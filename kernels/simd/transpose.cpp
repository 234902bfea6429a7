// Transposes a matrix in squares whose rows have 16 bytes.

#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

template <class T>
void transpose_squares(const TransposeJob job) {
  constexpr Index side = 16 / sizeof(T);
  const hn::FixedTag<T, side> as_row;
  using Row = hn::Vec<decltype(as_row)>;
  const auto transpose_square = [&](Index row, Index column) {
    Row rows[side];
#pragma GCC unroll 16
    for (Index i = 0; i < side; ++i)
      rows[i] = hn::LoadU(
          as_row, reinterpret_cast<const T*>(job.input + (row + i) * job.input_stride) + column);
      // Each round of shuffling the two halves together moves one bit of the row into the column.
#pragma GCC unroll 4
    for (Index round = 1; round < side; round *= 2) {
      Row shuffled[side];
#pragma GCC unroll 8
      for (Index i = 0; i < side / 2; ++i) {
        shuffled[2 * i] = hn::InterleaveLower(as_row, rows[i], rows[side / 2 + i]);
        shuffled[2 * i + 1] = hn::InterleaveUpper(as_row, rows[i], rows[side / 2 + i]);
      }
#pragma GCC unroll 16
      for (Index i = 0; i < side; ++i) rows[i] = shuffled[i];
    }
#pragma GCC unroll 16
    for (Index i = 0; i < side; ++i)
      hn::StoreU(rows[i], as_row,
                 reinterpret_cast<T*>(job.output + (column + i) * job.output_stride) + row);
  };
  // In strips that fill whole cache lines of the output. The last squares overlap their neighbours.
  constexpr Index strip = 4 * side;
  for (Index first = 0; first < job.rows; first += strip) {
    for (Index column = 0; column < job.columns; column += side) {
      for (Index row = first; row < smaller(first + strip, job.rows); row += side)
        transpose_square(smaller(row, job.rows - side), smaller(column, job.columns - side));
    }
  }
}

/// Three planes into pixels, as a picture from PyTorch needs.
template <class T>
void interleave_three(const TransposeJob job) {
  constexpr Index side = 16 / sizeof(T);
  const hn::FixedTag<T, side> as_row;
  for (Index first = 0; first < job.columns; first += side) {
    const Index column = smaller(first, job.columns - side);
    const auto row = [&](Index i) {
      return hn::LoadU(as_row,
                       reinterpret_cast<const T*>(job.input + i * job.input_stride) + column);
    };
    hn::StoreInterleaved3(row(0), row(1), row(2), as_row,
                          reinterpret_cast<T*>(job.output) + 3 * column);
  }
}

}  // namespace

void transpose(const TransposeJob& job) {
  with_size(job.element_size, [&]<class T>(T) {
    job.rows == 3 ? interleave_three<std::make_unsigned_t<T>>(job) : transpose_squares<T>(job);
  });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
