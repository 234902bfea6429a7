// Pools and reductions. Each lane folds one output in the order of the plain loops.

#include "kernels/simd/floats.h"
#include "kernels/simd/integers.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

template <class Element, Fold Kind>
struct IntegerFold {
  using T = Element;
  static constexpr Fold kind = Kind;
  static constexpr bool is_float = false;

  HWY_INLINE static Ints rank_of(Ints element) { return element; }
  HWY_INLINE static Ints element_of(Ints rank) { return rank; }

  explicit IntegerFold(const FoldJob& job) : job(job) {}

  static Ints start() {
    return splat(Kind == Fold::maximum ? INT32_MIN : Kind == Fold::minimum ? INT32_MAX : 0);
  }

  HWY_INLINE Ints step(Ints so_far, Ints element, Ints& suspect) const {
    if constexpr (Kind == Fold::maximum) return hn::Max(so_far, element);
    if constexpr (Kind == Fold::minimum) return hn::Min(so_far, element);
    return apply_add_s(so_far, hn::Sub(element, splat(job.input_zp)), suspect);
  }

  Ints finish(Ints folded, Index count, Ints& suspect) const {
    if (job.fold != Fold::mean) return folded;
    const auto scale = job.reciprocal(count);
    const Scaler scaler(splat(scale[0]), splat(scale[1]));
    suspect = hn::Or(suspect, scaler.out_of_range(folded));
    const Ints high = splat(sizeof(T) == 1 ? INT8_MAX : INT16_MAX);
    return clamp(hn::Add(scaler.apply<false>(folded), splat(job.output_zp)), hn::Not(high), high);
  }

  const FoldJob job;
};

template <class Format, Fold Kind>
struct FloatFold {
  using T = typename Format::Bits;
  static constexpr Fold kind = Kind;
  static constexpr bool is_float = true;

  /// An integer in the numbers' order, with NaNs past the infinities. The mapping is its own
  /// inverse.
  HWY_INLINE static Ints ordered(Ints bits) {
    return hn::Xor(bits, shift_in_zeros<1>(hn::ShiftRight<31>(bits)));
  }
  HWY_INLINE static Ints rank_of(Ints element) { return ordered(bits_of(Format::widen(element))); }
  HWY_INLINE static Ints element_of(Ints rank) { return Format::narrow(floats_of(ordered(rank))); }

  explicit FloatFold(const FoldJob& job) : job(job) {}

  [[nodiscard]] Ints start() const {
    if constexpr (Kind == Fold::sum) return splat(0);
    if constexpr (Kind == Fold::product) return bits_of(splat(1.0F));
    return bits_of(job.ignores_nan         ? quiet_nan()
                   : Kind == Fold::maximum ? hn::Neg(infinity())
                                           : infinity());
  }

  [[nodiscard]] HWY_INLINE Floats rounded(Floats x) const {
    // fp8 is summed in fp16.
    using Sum = std::conditional_t<sizeof(T) == 1, Fp16Format, Format>;
    return job.rounds_each_step ? Sum::round(x) : x;
  }

  HWY_INLINE Ints step(Ints so_far, Ints element, Ints& /*suspect*/) const {
    const Floats a = floats_of(so_far);
    const Floats b = Format::widen(element);
    if constexpr (Kind == Fold::maximum) return bits_of(apply_max_s(a, b, job.ignores_nan));
    if constexpr (Kind == Fold::minimum) return bits_of(apply_min_s(a, b, job.ignores_nan));
    return bits_of(rounded(Kind == Fold::sum ? hn::Add(a, b) : hn::Mul(a, b)));
  }

  Ints finish(Ints folded, Index count, Ints& /*suspect*/) const {
    if (job.fold != Fold::mean) return Format::narrow(floats_of(folded));
    return Format::narrow(hn::Div(floats_of(folded), rounded(splat(static_cast<float>(count)))));
  }

  const FoldJob job;
};

HWY_INLINE Range window(const Axis& axis, Index o) {
  const Index first = o * axis.stride - axis.pad;
  return {larger(first, 0), smaller(first + axis.kernel, axis.input)};
}

/// MAX_POOL2D in int8, on at least 16 channels. The last 16 overlap those before.
void pool_bytes(const FoldJob job, Range rows) {
  const hn::FixedTag<int8_t, 16> as_bytes;
  const auto* input = reinterpret_cast<const int8_t*>(job.input);
  for (Index row = rows.first; row < rows.last; ++row) {
    const Index line = row / job.x.output;
    const Range xs = window(job.x, row % job.x.output);
    const Range ys = window(job.y, line % job.y.output);
    const int8_t* image = input + line / job.y.output * job.y.input * job.x.input * job.channels;
    for (Index first = 0; first < job.channels; first += 64) {
      Index starts[4];
      hn::Vec<decltype(as_bytes)> most[4];
#pragma GCC unroll 4
      for (Index i = 0; i < 4; ++i) {
        starts[i] = smaller(first + 16 * i, job.channels - 16);
        most[i] = hn::Set(as_bytes, INT8_MIN);
      }
      for (Index y = ys.first; y < ys.last; ++y) {
        for (Index x = xs.first; x < xs.last; ++x) {
          const int8_t* pixel = image + (y * job.x.input + x) * job.channels;
#pragma GCC unroll 4
          for (Index i = 0; i < 4; ++i)
            most[i] = hn::Max(most[i], hn::LoadU(as_bytes, pixel + starts[i]));
        }
      }
      auto* output = reinterpret_cast<int8_t*>(job.output) + row * job.channels;
#pragma GCC unroll 4
      for (Index i = 0; i < 4; ++i) hn::StoreU(most[i], as_bytes, output + starts[i]);
    }
  }
}

/// Channels in the lanes.
template <class Folder>
bool fold_windows(const Folder folder, Range rows) {
  using T = typename Folder::T;
  const FoldJob& job = folder.job;
  const auto* input = reinterpret_cast<const T*>(job.input);
  const T* const end = input + job.batches * job.y.input * job.x.input * job.channels;
  for (Index row = rows.first; row < rows.last; ++row) {
    const Range xs = window(job.x, row % job.x.output);
    const Range ys = window(job.y, row / job.x.output % job.y.output);
    const T* image =
        input + row / job.x.output / job.y.output * job.y.input * job.x.input * job.channels;
    for (Index c = 0; c < job.channels; c += lanes) {
      Ints folded = folder.start();
      Ints suspect = splat(0);
      for (Index y = ys.first; y < ys.last; ++y) {
        for (Index x = xs.first; x < xs.last; ++x) {
          folded = folder.step(
              folded, load_before(image + (y * job.x.input + x) * job.channels + c, end), suspect);
        }
      }
      folded = folder.finish(folded, (ys.last - ys.first) * (xs.last - xs.first), suspect);
      if (any_negative(
              hn::IfThenElseZero(hn::FirstN(as_ints, smaller(job.channels - c, lanes)), suspect)))
        return false;
      store_first(folded, job.channels - c,
                  reinterpret_cast<T*>(job.output) + row * job.channels + c);
    }
  }
  return true;
}

/// A reduction along the last axis: neighbouring lines in the lanes.
template <class Folder>
bool fold_lines(const Folder folder, Range rows) {
  using T = typename Folder::T;
  const FoldJob& job = folder.job;
  const Index size = job.x.input;
  const auto* input = reinterpret_cast<const T*>(job.input);
  const T* const end = input + job.batches * size;
  constexpr Index chunk = 128;
  alignas(64) int32_t staging[lanes * chunk];
  Ints suspect = splat(0);
  for (Index row = rows.first; row < rows.last; row += lanes) {
    Ints folded = folder.start();
    for (Index first = 0; first < size; first += chunk) {
      const Index count = smaller(chunk, size - first);
      for (Index lane = 0; lane < lanes; ++lane) {
        const T* line = input + smaller(row + lane, rows.last - 1) * size + first;
        for (Index i = 0; i < count; i += lanes)
          store(load_before(line + i, end), staging + lane * chunk + i);
      }
      for (Index i = 0; i < count; i += 4) {
        Ints columns[4];
        load_columns(staging + i, chunk, columns);
#pragma GCC unroll 4
        for (Index j = 0; j < 4; ++j) {
          if (i + j < count) folded = folder.step(folded, columns[j], suspect);
        }
      }
    }
    store_first(folder.finish(folded, size, suspect), rows.last - row,
                reinterpret_cast<T*>(job.output) + row);
  }
  return !any_negative(suspect);
}

/// The same where the order does not matter, with each line across the lanes. Returns false for a
/// line where it might: a sum that could overflow, or a float extreme that is a zero or a NaN.
template <class Folder>
bool fold_in_any_order(const Folder& folder, Index row) {
  using T = typename Folder::T;
  const FoldJob& job = folder.job;
  const Index size = job.x.input;
  const T* line = reinterpret_cast<const T*>(job.input) + row * size;
  Ints least = splat(INT32_MAX);
  Ints most = splat(INT32_MIN);
  Ints sum = splat(0);
  const auto take = [&](Index i, auto is_new) HWY_ATTR {
    const Ints rank = Folder::rank_of(load(line + i));
    least = hn::Min(least, rank);
    most = hn::Max(most, rank);
    sum = hn::Add(sum, hn::IfThenElseZero(is_new, rank));
  };
  for (Index i = 0; i + lanes <= size; i += lanes) take(i, hn::FirstN(as_ints, lanes));
  take(size - lanes, hn::Not(hn::FirstN(as_ints, lanes - size % lanes)));
  const int64_t low = hn::GetLane(hn::MinOfLanes(as_ints, least));
  const int64_t high = hn::GetLane(hn::MaxOfLanes(as_ints, most));
  const int64_t extreme = Folder::kind == Fold::maximum ? high : low;
  Ints result = Folder::element_of(splat(static_cast<int32_t>(extreme)));
  if constexpr (Folder::kind == Fold::sum) {
    if (larger(high, -low) > INT32_MAX / size) return false;
    result = hn::SumOfLanes(as_ints, sum);
  } else if constexpr (Folder::is_float) {
    if (extreme == 0 || extreme == -1 || high > 0x7F800000 || ~low > 0x7F800000) return false;
  }
  store_first(result, 1, reinterpret_cast<T*>(job.output) + row);
  return true;
}

template <class Folder>
bool fold_any_lines(const Folder folder, Range rows) {
  constexpr bool is_extreme = Folder::kind == Fold::maximum || Folder::kind == Fold::minimum;
  if constexpr (is_extreme || !Folder::is_float) {
    while (folder.job.x.input >= 4 * lanes && folder.job.fold != Fold::mean &&
           rows.first < rows.last) {
      const Index end = smaller(rows.first + lanes, rows.last);
      if (fold_in_any_order(folder, rows.first)) {
        ++rows.first;
      } else if (fold_lines(folder, {rows.first, end})) {
        rows.first = end;
      } else {
        return false;
      }
    }
  }
  return fold_lines(folder, rows);
}

template <template <class, Fold> class Folder, class Element>
bool fold_as(const FoldJob& job, Range rows) {
  const bool is_along_lines = job.channels == 1 && job.y.input == 1 && job.y.output == 1 &&
                              job.x.output == 1 && job.x.pad == 0 && job.x.kernel == job.x.input;
  const auto run = [&](auto folder) {
    return is_along_lines ? fold_any_lines(folder, rows) : fold_windows(folder, rows);
  };
  if (job.fold == Fold::maximum) return run(Folder<Element, Fold::maximum>(job));
  if (job.fold == Fold::minimum) return run(Folder<Element, Fold::minimum>(job));
  if constexpr (!std::is_integral_v<Element>) {
    if (job.fold == Fold::product) return run(Folder<Element, Fold::product>(job));
  }
  return run(Folder<Element, Fold::sum>(job));
}

}  // namespace

bool fold(const FoldJob& job, Range rows) {
  if (job.dtype == DType::Int8 && job.fold == Fold::maximum && job.channels >= 16) {
    pool_bytes(job, rows);
    return true;
  }
  if (is_floating_point(job.dtype)) {
    return with_any_format(
        job.dtype, [&]<class Format>(Format) { return fold_as<FloatFold, Format>(job, rows); });
  }
  return with_size(element_size(job.dtype),
                   [&]<class T>(T) { return fold_as<IntegerFold, T>(job, rows); });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
