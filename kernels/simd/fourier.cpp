#include "kernels/simd/maths.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

template <bool IsReal>
void sum_terms(const FourierJob& job) {
  constexpr Index per_vector = lanes / 2;
  constexpr Index vectors = fourier_group / per_vector;
  Doubles real_sums[vectors];
  Doubles imaginary_sums[vectors];
#pragma GCC unroll 4
  for (Index v = 0; v < vectors; ++v) real_sums[v] = imaginary_sums[v] = splat(0.0);
  for (Index iy = 0; iy < job.height; ++iy) {
    const double* factors =
        job.rotations + (iy * job.row & (job.height - 1)) * job.width * 2 * fourier_group;
    for (Index i = iy * job.width; i < (iy + 1) * job.width; ++i, factors += 2 * fourier_group) {
      const Doubles real = splat(double{job.real[i]});
      const Doubles imaginary = IsReal ? real : splat(double{job.imaginary[i]});
#pragma GCC unroll 4
      for (Index v = 0; v < vectors; ++v) {
        const Doubles cos = hn::Load(as_doubles, factors + v * per_vector);
        const Doubles sin = hn::Load(as_doubles, factors + fourier_group + v * per_vector);
        Doubles real_term = hn::Mul(real, cos);
        Doubles imaginary_term = hn::Mul(hn::Neg(real), sin);
        if constexpr (IsReal) {
          imaginary_term = hn::IfThenZeroElse(hn::Eq(sin, splat(0.0)), imaginary_term);
        } else {
          real_term = hn::Add(real_term, hn::Mul(imaginary, sin));
          imaginary_term = hn::Add(imaginary_term, hn::Mul(imaginary, cos));
        }
        real_sums[v] = hn::Add(real_sums[v], real_term);
        imaginary_sums[v] = hn::Add(imaginary_sums[v], imaginary_term);
      }
    }
  }
#pragma GCC unroll 4
  for (Index v = 0; v < vectors; ++v) {
    hn::StoreU(real_sums[v], as_doubles, job.sums + v * per_vector);
    hn::StoreU(imaginary_sums[v], as_doubles, job.sums + fourier_group + v * per_vector);
  }
}

}  // namespace

void sum_rotations(const FourierJob& job) {
  job.imaginary == nullptr ? sum_terms<true>(job) : sum_terms<false>(job);
}

}  // namespace tosaref::simd::TOSAREF_TARGET
