#pragma once

// Copies a product's operands into the order and the words that its inner loop reads.

#include "kernels/simd/arithmetic.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// A pointer to elements, or what stands for one.
template <class Element>
HWY_INLINE auto pointer_to(const std::byte* elements, [[maybe_unused]] const OperandType& type) {
  if constexpr (std::is_same_v<Element, AnyFloats>) {
    return AnyFloats{elements, type};
  } else {
    return reinterpret_cast<const Element*>(elements);
  }
}

HWY_INLINE void prefetch(const void* address) { __builtin_prefetch(address); }
HWY_INLINE void prefetch(const AnyFloats& floats) { prefetch(floats.at); }

template <class Arithmetic>
class Packer {
 public:
  using Inputs = decltype(pointer_to<typename Arithmetic::Input>(nullptr, {}));
  using Weights = decltype(pointer_to<typename Arithmetic::Weight>(nullptr, {}));
  using Packed = typename Arithmetic::Packed;
  static constexpr Index per_vector = lanes * per_word<Arithmetic>;

  explicit Packer(const ProductJob& job)
      : depth(job.axes[0].kernel * job.axes[1].kernel * job.axes[2].kernel * job.channels),
        words(divide_up(depth, per_word<Arithmetic>)),
        is_pointwise(meets_only_itself(job.axes[0]) && meets_only_itself(job.axes[1]) &&
                     meets_only_itself(job.axes[2])),
        job_(job),
        input_(pointer_to<typename Arithmetic::Input>(job.input, job.input_type)),
        input_end_(input_ + job.batches * job.axes[0].input * job.axes[1].input *
                                job.axes[2].input * job.channels),
        weights_(pointer_to<typename Arithmetic::Weight>(job.weights, job.weight_type)),
        weights_end_(weights_ + depth * job.columns) {}

  /// The input elements under the kernel, for consecutive output positions. Padding becomes the
  /// zero point. Writes up to a vector past each row.
  void pack_rows(Index first_row, Index count, int32_t* rows, Index stride) const {
    const auto [along_d, along_y, along_x] = job_.axes;
    const Index channels = job_.channels;
    const Index run = along_x.kernel * channels;
    const int32_t offset = Arithmetic::input_offset(job_);
    const Ints padding =
        bits_of(hn::Set(hn::ScalableTag<Packed>(), static_cast<Packed>(job_.input_zp - offset)));
    const Inputs end = input_end_;
    const auto copy = [=](Inputs from, Index size, Packed* to) {
      for (Index i = 0; i < size; i += per_vector)
        store(Arithmetic::pack(from + i, end, offset), reinterpret_cast<int32_t*>(to + i));
    };
    const auto pad = [=](Index size, Packed* to) {
      for (Index i = 0; i < size; i += per_vector)
        store(padding, reinterpret_cast<int32_t*>(to + i));
    };

    if (is_pointwise) {
      for (Index row = 0; row < count; ++row) {
        auto* to = reinterpret_cast<Packed*>(rows + row * stride);
        copy(input_ + (first_row + row) * channels, channels, to);
        store(splat(0), reinterpret_cast<int32_t*>(to + channels));
      }
      return;
    }

    Index ox = first_row % along_x.output;
    Index oy = first_row / along_x.output % along_y.output;
    Index od = first_row / along_x.output / along_y.output % along_d.output;
    Index n = first_row / along_x.output / along_y.output / along_d.output;
    for (Index row = 0; row < count; ++row) {
      auto* to = reinterpret_cast<Packed*>(rows + row * stride);
      const Index first_x = ox * along_x.stride - along_x.pad;
      const bool is_one_run =
          along_x.dilation == 1 && first_x >= 0 && first_x + along_x.kernel <= along_x.input;
      for (Index kd = 0; kd < along_d.kernel; ++kd) {
        const Index d = input_at(along_d, od, kd);
        for (Index ky = 0; ky < along_y.kernel; ++ky, to += run) {
          const Index y = input_at(along_y, oy, ky);
          if (d < 0 || y < 0) {
            pad(run, to);
            continue;
          }
          const Inputs line =
              input_ + ((n * along_d.input + d) * along_y.input + y) * along_x.input * channels;
          if (is_one_run) copy(line + first_x * channels, run, to);
          for (Index kx = 0; kx < along_x.kernel && !is_one_run; ++kx) {
            const Index x = input_at(along_x, ox, kx);
            x < 0 ? pad(channels, to + kx * channels)
                  : copy(line + x * channels, channels, to + kx * channels);
          }
        }
      }
      store(splat(0), reinterpret_cast<int32_t*>(to));
      if (++ox < along_x.output) continue;
      ox = 0;
      if (++oy < along_y.output) continue;
      oy = 0;
      if (++od < along_d.output) continue;
      od = 0;
      ++n;
    }
  }

  /// One vector of columns: a vector for each word, `stride` words apart. Writes up to three more.
  void pack_columns(Index first_column, int32_t* panel, Index stride) const {
    job_.has_columns_last ? interleave_rows(first_column, panel, stride)
                          : transpose_rows(first_column, panel, stride);
  }

  const Index depth;  ///< products in each sum
  const Index words;
  const bool is_pointwise;  ///< each row is one pixel of the input, as in a MATMUL

 private:
  static bool meets_only_itself(const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.divisor == 1 && axis.pad == 0 &&
           axis.output == axis.input;
  }
  /// Negative in the padding.
  HWY_INLINE static Index input_at(const Axis& axis, Index o, Index k) {
    Index position = o * axis.stride - axis.pad + k * axis.dilation;
    if (HWY_UNLIKELY(axis.divisor > 1))
      position = position % axis.divisor == 0 ? position / axis.divisor : -1;
    return position < axis.input ? position : -1;
  }

  /// From weights that are [columns, depth].
  void transpose_rows(Index first_column, int32_t* panel, Index stride) const {
    constexpr Index chunk = 256;
    constexpr Index staging_stride = chunk + lanes;
    alignas(64) int32_t staging[lanes * staging_stride];
    const int32_t offset = Arithmetic::weight_offset(job_);
    const Weights end = weights_end_;
    for (Index first_word = 0; first_word < words; first_word += chunk) {
      const Index first = first_word * per_word<Arithmetic>;
      const Index size = smaller(depth - first, chunk * per_word<Arithmetic>);
      for (Index lane = 0; lane < lanes; ++lane) {
        const Weights from =
            weights_ + smaller(first_column + lane, job_.columns - 1) * depth + first;
        auto* to = reinterpret_cast<Packed*>(staging + lane * staging_stride);
        for (Index i = 0; i < size; i += per_vector) {
          prefetch(from + i + chunk * per_word<Arithmetic>);
          store(Arithmetic::pack(from + i, end, offset), reinterpret_cast<int32_t*>(to + i));
        }
        store(splat(0), reinterpret_cast<int32_t*>(to + size));
      }
      for (Index word = 0; word * per_word<Arithmetic> < size; word += 4) {
        Ints columns[4];
        load_columns(staging + word, staging_stride, columns);
#pragma GCC unroll 4
        for (Index i = 0; i < 4; ++i) store(columns[i], panel + (first_word + word + i) * stride);
      }
    }
  }

  /// From weights that are [depth, columns].
  void interleave_rows(Index first_column, int32_t* panel, Index stride) const {
    constexpr int bits = 8 * sizeof(Packed);
    const auto row = [&](Index k) { return weights_ + k * job_.columns + first_column; };
    for (Index word = 0; word < words; ++word) {
      Ints packed = splat(0);
      if constexpr (bits == 32) {
        packed = Arithmetic::pack(row(word), weights_end_, 0);
      } else {
        const Index first = word * per_word<Arithmetic>;
        for (Index k = smaller(first + per_word<Arithmetic>, depth) - 1; k >= first; --k) {
          const Ints element =
              hn::Sub(load_before(row(k), weights_end_), splat(Arithmetic::weight_offset(job_)));
          packed = hn::Or(hn::ShiftLeft<bits>(packed), hn::And(element, splat((1 << bits) - 1)));
        }
      }
      store(packed, panel + word * stride);
    }
  }

  const ProductJob& job_;
  Inputs input_;
  Inputs input_end_;
  Weights weights_;
  Weights weights_end_;
};

}  // namespace tosaref::simd::TOSAREF_TARGET
