#pragma once

// The usual DEPTHWISE_CONV2D of fp32. Its inputs need no widening, so they are read where they are.

#include "kernels/simd/products/float_epilogue.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// Output pixels whose sums are in registers together. The usual widths are its multiples.
inline constexpr Index fp32_pixels = 7;

/// Adds one line of the kernel, and loads each input once. Each sum still gets its taps in order.
/// Only the first and last Width / 2 inputs can be padding, which is what lies outside `inside`.
template <Index Stride, Index Width>
HWY_INLINE void add_fp32_taps(Floats (&sums)[fp32_pixels], const float* input, const float* weights,
                              Index channels, Range inside) {
  constexpr Index inputs = (fp32_pixels - 1) * Stride + Width;
  Floats taps[Width];
#pragma GCC unroll 8
  for (Index kx = 0; kx < Width; ++kx) taps[kx] = hn::LoadU(as_floats, weights + kx * channels);
#pragma GCC unroll 32
  for (Index x = 0; x < inputs; ++x) {
    if ((x < Width / 2 && x < inside.first) || (x >= inputs - Width / 2 && x >= inside.last))
      continue;
    const Floats element = hn::LoadU(as_floats, input + x * channels);
#pragma GCC unroll 8
    for (Index i = 0; i < fp32_pixels; ++i) {
      const Index kx = x - i * Stride;
      if (kx >= 0 && kx < Width) sums[i] = hn::Add(sums[i], hn::Mul(element, taps[kx]));
    }
  }
}

/// The last pixels of a line, and the last channels, overlap those before.
template <Index Stride, Index Width>
HWY_NOINLINE void sum_fp32_lines(const ProductJob& job, Range rows) {
  const Axis y = job.axes[1];
  const Axis x = job.axes[2];
  const Index channels = job.channels;
  const auto* const input = reinterpret_cast<const float*>(job.input);
  const auto* const weights = reinterpret_cast<const float*>(job.weights);
  const Fp32Writer writer(job);

  for (Index row = rows.first; row < rows.last; ++row) {
    const Index first_line = row / y.output * y.input;
    const Index top = row % y.output * y.stride - y.pad;
    for (Index next = 0; next < x.output; next += fp32_pixels) {
      const Index ox = smaller(next, x.output - fp32_pixels);
      const Index left = ox * Stride - x.pad;
      for (Index c = 0; c < channels; c += lanes) {
        const Index channel = smaller(c, channels - lanes);
        Floats sums[fp32_pixels];
#pragma GCC unroll 8
        for (Floats& sum : sums) sum = splat(0.0F);
        for (Index ky = 0; ky < y.kernel; ++ky) {
          const Index line = top + ky * y.dilation;
          if (line < 0 || line >= y.input) continue;
          add_fp32_taps<Stride, Width>(
              sums, input + ((first_line + line) * x.input + left) * channels + channel,
              weights + ky * Width * channels + channel, channels, {-left, x.input - left});
        }
        writer.write<fp32_pixels, 1>(sums, fp32_pixels, row * x.output + ox, channel, lanes);
      }
    }
  }
}

/// A row is one line of the output. Returns false for a job that is not usual.
HWY_INLINE bool run_fp32_depthwise(const ProductJob& job, Range rows) {
  const Axis& x = job.axes[2];
  const Index pad_after = (x.output - 1) * x.stride + x.kernel - x.pad - x.input;
  if (job.columns != job.channels || job.channels < lanes || x.output < fp32_pixels ||
      x.dilation != 1 || x.stride > 2 || (x.kernel != 3 && x.kernel != 5) ||
      larger(x.pad, pad_after) > x.kernel / 2)
    return false;
  const auto with_stride = [&]<Index Stride> {
    x.kernel == 3 ? sum_fp32_lines<Stride, 3>(job, rows) : sum_fp32_lines<Stride, 5>(job, rows);
  };
  x.stride == 1 ? with_stride.operator()<1>() : with_stride.operator()<2>();
  return true;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
