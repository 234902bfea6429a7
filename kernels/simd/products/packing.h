#pragma once

// Copies a product's operands into the order and the words that its inner loop reads.

#include "kernels/simd/products/arithmetic.h"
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
      : depth(job.depth()),
        words(divide_up(depth, per_word<Arithmetic>)),
        is_pointwise(meets_only_itself(job.axes[0]) && meets_only_itself(job.axes[1]) &&
                     meets_only_itself(job.axes[2])),
        has_padding(reaches_out(job.axes[0]) || reaches_out(job.axes[1]) ||
                    reaches_out(job.axes[2])),
        job_(job),
        input_(pointer_to<typename Arithmetic::Input>(job.input, job.input_type)),
        input_end_(input_ + job.batches * job.axes[0].input * job.axes[1].input *
                                job.axes[2].input * job.channels),
        weights_(pointer_to<typename Arithmetic::Weight>(job.weights, job.weight_type)),
        weights_end_(weights_ + (job.kept == nullptr ? depth * job.columns : 0)) {}

  /// The input elements under the kernel, for consecutive output positions. Padding becomes the
  /// zero point. Writes up to a vector past each row.
  void pack_rows(Index first_row, Index count, int32_t* rows, Index stride) const {
    const Room room{reinterpret_cast<Packed*>(rows), stride * per_word<Arithmetic>};
    if (is_pointwise)
      copy_runs(input_ + first_row * job_.channels, job_.channels, job_.channels, count, room);
    for (Index done = 0; done < count && !is_pointwise;) {
      const Position start = position_of(first_row + done);
      const Index pixels = smaller(count - done, job_.axes[2].output - start.x);
      pack_line(start, pixels, room.at(done, 0));
      done += pixels;
    }
    // Only whole words are multiplied, and whole vectors summed for a weight's zero point.
    if (depth % per_word<Arithmetic> == 0 && job_.weight_zp == 0) return;
    for (Index row = 0; row < count; ++row)
      store(splat(0), reinterpret_cast<int32_t*>(room.at(row, depth).first));
  }

  /// One vector of columns: a vector for each word, `stride` words apart. Writes up to three more.
  void pack_columns(Index first_column, int32_t* panel, Index stride) const {
    job_.has_columns_last ? interleave_rows(first_column, panel, stride)
                          : transpose_rows(first_column, panel, stride);
  }

  [[nodiscard]] bool meets_padding(Index row) const {
    const auto [n, od, oy, ox] = position_of(row);
    return reaches_out(job_.axes[0], od) || reaches_out(job_.axes[1], oy) ||
           reaches_out(job_.axes[2], ox);
  }

  /// Gives the number of each kernel position that is not in the padding, in order.
  template <class Work>
  void for_each_tap_inside(Index row, Work work) const {
    const auto [along_d, along_y, along_x] = job_.axes;
    const Position at = position_of(row);
    Index tap = 0;
    for (Index kd = 0; kd < along_d.kernel; ++kd)
      for (Index ky = 0; ky < along_y.kernel; ++ky)
        for (Index kx = 0; kx < along_x.kernel; ++kx, ++tap) {
          if (input_at(along_d, at.d, kd) >= 0 && input_at(along_y, at.y, ky) >= 0 &&
              input_at(along_x, at.x, kx) >= 0)
            work(tap);
        }
  }

  const Index depth;
  const Index words;
  const bool is_pointwise;  ///< each row is one pixel of the input, as in a MATMUL
  const bool has_padding;

 private:
  struct Position {
    Index n;
    Index d;
    Index y;
    Index x;
  };
  [[nodiscard]] Position position_of(Index row) const {
    const Index line = row / job_.axes[2].output;
    const Index plane = line / job_.axes[1].output;
    return {plane / job_.axes[0].output, plane % job_.axes[0].output, line % job_.axes[1].output,
            row % job_.axes[2].output};
  }

  /// A place in each of some packed rows.
  struct Room {
    [[nodiscard]] Room at(Index row, Index element) const {
      return {first + row * stride + element, stride};
    }

    Packed* first;
    Index stride;
  };

  /// For output pixels side by side. Each row is written from its start to its end.
  void pack_line(const Position& start, Index pixels, Room room) const {
    const auto [along_d, along_y, along_x] = job_.axes;
    const Index channels = job_.channels;
    // Taps that are neighbours in the input go as one run, for pixels that have them all inside.
    Range whole{0, along_x.dilation == 1 ? pixels : 0};
    while (whole.first < whole.last && reaches_out(along_x, start.x + whole.first)) ++whole.first;
    while (whole.first < whole.last && reaches_out(along_x, start.x + whole.last - 1)) --whole.last;

    for (Index kd = 0; kd < along_d.kernel; ++kd) {
      for (Index ky = 0; ky < along_y.kernel; ++ky, room.first += along_x.kernel * channels) {
        const Index d = input_at(along_d, start.d, kd);
        const Index y = input_at(along_y, start.y, ky);
        if (d < 0 || y < 0) {
          pad_runs(along_x.kernel * channels, pixels, room);
          continue;
        }
        const Inputs line =
            input_ + ((start.n * along_d.input + d) * along_y.input + y) * along_x.input * channels;
        if (whole.first < whole.last) {
          copy_runs(line + input_at(along_x, start.x + whole.first, 0) * channels,
                    along_x.stride * channels, along_x.kernel * channels, whole.last - whole.first,
                    room.at(whole.first, 0));
        }
        pack_tap_by_tap(line, start.x, whole.first, room);
        pack_tap_by_tap(line, start.x + whole.last, pixels - whole.last, room.at(whole.last, 0));
      }
    }
  }

  void pack_tap_by_tap(Inputs line, Index first_x, Index pixels, Room room) const {
    const Axis& axis = job_.axes[2];
    const Index channels = job_.channels;
    for (Index kx = 0; kx < axis.kernel && pixels > 0; ++kx, room.first += channels) {
      Range inside{0, pixels};
      const auto is_outside = [&](Index i) { return input_at(axis, first_x + i, kx) < 0; };
      while (inside.first < inside.last && is_outside(inside.first)) ++inside.first;
      while (inside.first < inside.last && is_outside(inside.last - 1)) --inside.last;
      pad_runs(channels, inside.first, room);
      pad_runs(channels, pixels - inside.last, room.at(inside.last, 0));
      if (inside.first == inside.last) continue;
      copy_runs(line + input_at(axis, first_x + inside.first, kx) * channels,
                axis.stride * channels, channels, inside.last - inside.first,
                room.at(inside.first, 0));
    }
  }

  HWY_NOINLINE void copy_runs(Inputs first, Index step, Index size, Index count, Room room) const {
    const int32_t offset = Arithmetic::input_offset(job_);
    const Inputs end = input_end_;
    const hn::Half<std::remove_const_t<decltype(as_ints)>> as_half;
    for (Index row = 0; row < count; ++row) {
      const Inputs from = first + row * step;
      Packed* const to = room.at(row, 0).first;
      Index i = 0;
      for (; size - i > per_vector / 2; i += per_vector)
        store(Arithmetic::pack(from + i, end, offset), reinterpret_cast<int32_t*>(to + i));
      // A whole vector would cross a cache line more often.
      if (i < size) {
        hn::StoreU(hn::LowerHalf(as_half, Arithmetic::pack(from + i, end, offset)), as_half,
                   reinterpret_cast<int32_t*>(to + i));
      }
    }
  }

  HWY_INLINE void pad_runs(Index size, Index count, Room room) const {
    const auto zero = static_cast<Packed>(job_.input_zp - Arithmetic::input_offset(job_));
    const Ints padding = bits_of(hn::Set(hn::ScalableTag<Packed>(), zero));
    for (Index row = 0; row < count; ++row) {
      for (Index i = 0; i < size; i += per_vector)
        store(padding, reinterpret_cast<int32_t*>(room.at(row, i).first));
    }
  }

  static bool meets_only_itself(const Axis& axis) {
    return axis.kernel == 1 && axis.stride == 1 && axis.pad == 0 && axis.output == axis.input;
  }
  /// Negative in the padding.
  HWY_INLINE static Index input_at(const Axis& axis, Index o, Index k) {
    const Index position = o * axis.stride - axis.pad + k * axis.dilation;
    return position < axis.input ? position : -1;
  }
  static bool reaches_out(const Axis& axis, Index o) {
    return input_at(axis, o, 0) < 0 || input_at(axis, o, axis.kernel - 1) < 0;
  }
  static bool reaches_out(const Axis& axis) {
    return reaches_out(axis, 0) || reaches_out(axis, axis.output - 1);
  }

  /// From weights that are [columns, depth].
  void transpose_rows(Index first_column, int32_t* panel, Index stride) const {
    if constexpr (std::is_same_v<typename Arithmetic::Weight, Packed>) {
      // They need no packing, and can be read where they are.
      if (depth % (4 * per_word<Arithmetic>) == 0 && first_column + lanes <= job_.columns) {
        const auto* rows = reinterpret_cast<const int32_t*>(weights_ + first_column * depth);
        return transpose_words(rows, words, words, panel, stride);
      }
    }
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
      transpose_words(staging, staging_stride, divide_up(size, per_word<Arithmetic>),
                      panel + first_word * stride, stride);
    }
  }

  static void transpose_words(const int32_t* rows, Index row_stride, Index count, int32_t* panel,
                              Index stride) {
    for (Index word = 0; word < count; word += 4) {
      Ints columns[4];
      load_columns(rows + word, row_stride, columns);
#pragma GCC unroll 4
      for (Index i = 0; i < 4; ++i) store(columns[i], panel + (word + i) * stride);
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
