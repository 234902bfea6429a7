#include "kernels/simd/finisher.h"

#include "kernels/simd/floats.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

Ints load_bias(const ProductJob& job, Index first_column) {
  const Epilogue& epilogue = job.epilogue;
  if (epilogue.bias == nullptr || epilogue.sum_type == DType::Int48) return splat(0);
  return with_size(element_size(epilogue.sum_type), [&]<class T>(T) {
    const auto* bias = reinterpret_cast<const T*>(epilogue.bias);
    return epilogue.has_one_bias ? splat(int32_t{*bias})
                                 : load_before(bias + first_column, bias + job.columns);
  });
}

constexpr bool fits_bits(int64_t value, int bits) { return value >> (bits - 1) == value >> 63; }

}  // namespace

Finisher::Finisher(const ProductJob& job, Index first_column, Ints correction)
    : scaler_(job.epilogue.multipliers == nullptr
                  ? Scaler(splat(0), splat(32))
                  : Scaler(load(job.epilogue.multipliers + first_column),
                           load(job.epilogue.shifts + first_column))),
      bias_(load_bias(job, first_column)),
      offset_(hn::Add(bias_, correction)),
      least_(splat(INT32_MAX)),
      most_(splat(INT32_MIN)),
      job_(&job),
      first_column_(first_column),
      width_(smaller(lanes, job.columns - first_column)) {}

template <class T, class Convert>
HWY_INLINE void Finisher::write_rows(const int32_t* sums, Index stride, Index first_row,
                                     Index count, Convert convert) {
  const Index columns = job_->columns;
  const Index width = width_;
  T* output = reinterpret_cast<T*>(job_->output) + first_row * columns + first_column_;
  for (Index row = 0; row < count; ++row)
    store_first(convert(load(sums + row * stride)), width, output + row * columns);
}

void Finisher::finish(const int32_t* sums, Index stride, Index first_row, Index count) {
  if (job_->epilogue.sum_type == DType::Int32) {
    finish_integers(sums, stride, first_row, count);
  } else {
    finish_floats(sums, stride, first_row, count);
  }
}

void Finisher::finish_integers(const int32_t* sums, Index stride, Index first_row, Index count) {
  const Epilogue& epilogue = job_->epilogue;
  // Copies, which stay in registers.
  Ints least = least_;
  Ints most = most_;
  const auto biased = [&least, &most, offset = offset_](Ints sum) HWY_ATTR {
    const Ints value = hn::Add(sum, offset);
    least = hn::Min(least, value);
    most = hn::Max(most, value);
    return value;
  };
  const auto rescale = [&]<class T, bool RoundsTwice>() __attribute__((always_inline)) {
    const Scaler scaler = scaler_;
    const Ints zero_point = splat(epilogue.output_zp);
    const Ints low = splat(static_cast<int32_t>(epilogue.low));
    const Ints high = splat(static_cast<int32_t>(epilogue.high));
    write_rows<T>(sums, stride, first_row, count, [&](Ints sum) {
      return clamp(hn::Add(scaler.apply<RoundsTwice>(biased(sum)), zero_point), low, high);
    });
  };
  if (epilogue.multipliers == nullptr) {
    write_rows<int32_t>(sums, stride, first_row, count, biased);
  } else {
    with_size(
        element_size(epilogue.output_type), [&]<class T>(T) __attribute__((always_inline)) {
          epilogue.double_round ? rescale.template operator()<T, true>()
                                : rescale.template operator()<T, false>();
        });
  }
  least_ = least;
  most_ = most;
}

void Finisher::finish_floats(const int32_t* sums, Index stride, Index first_row, Index count) {
  const Epilogue& epilogue = job_->epilogue;
  with_format(epilogue.sum_type, [&]<class Format>(Format) {
    using Bits = typename Format::Bits;
    // Adding -0 changes no number.
    const Floats bias = epilogue.bias == nullptr ? splat(-0.0F) : Format::widen(bias_);
    const auto biased = [bias](Ints sum) { return hn::Add(Format::round(floats_of(sum)), bias); };
    if (!epilogue.clamps) {
      return write_rows<Bits>(sums, stride, first_row, count,
                              [&](Ints sum) { return Format::narrow(biased(sum)); });
    }
    const Floats low = splat(static_cast<float>(epilogue.low));
    const Floats high = splat(static_cast<float>(epilogue.high));
    const Floats for_nan = epilogue.ignores_nan ? apply_min_s(low, high, true) : quiet_nan();
    write_rows<Bits>(sums, stride, first_row, count, [&](Ints sum) {
      const Floats value = Format::round(biased(sum));
      const Floats raised = hn::IfThenElse(hn::Lt(value, low), low, value);
      const Floats clamped = hn::IfThenElse(hn::Lt(raised, high), raised, high);
      return Format::narrow(hn::IfThenElse(hn::IsNaN(value), for_nan, clamped));
    });
  });
}

void Finisher::finish(const int64_t* sums, Index stride, Index first_row, Index count) {
  const Epilogue epilogue = job_->epilogue;
  const auto* biases = reinterpret_cast<const int64_t*>(epilogue.bias);
  const auto low = static_cast<int64_t>(epilogue.low);
  const auto high = static_cast<int64_t>(epilogue.high);
  const Index columns = job_->columns;
  const Index first = first_column_;
  const Index width = width_;
  int64_t bias[lanes] = {};
  for (Index i = 0; biases != nullptr && i < width; ++i)
    bias[i] = biases[epilogue.has_one_bias ? 0 : first + i];
  bool is_sound = true;
  const auto write = [&]<class T>(T) {
    for (Index row = 0; row < count; ++row, sums += stride) {
      T* output = reinterpret_cast<T*>(job_->output) + (first_row + row) * columns + first;
      for (Index i = 0; i < width; ++i) {
        int64_t value = sums[i] + bias[i];
        is_sound &= fits_bits(value, 48);
        if constexpr (sizeof(T) < 8) {
          const int shift = epilogue.shifts[first + i];
          value = static_cast<int64_t>(static_cast<std::uint64_t>(value) *
                                           epilogue.multipliers[first + i] +
                                       (int64_t{1} << (shift - 1))) >>
                  shift;
          is_sound &= fits_bits(value, 32) && fits_bits(value + epilogue.output_zp, 32);
          value = smaller(larger(value + epilogue.output_zp, low), high);
        }
        output[i] = static_cast<T>(value);
      }
    }
  };
  epilogue.multipliers == nullptr ? write(int64_t{})
                                  : with_size(element_size(epilogue.output_type), write);
  is_wide_sound_ &= is_sound;
}

bool Finisher::is_sound() const {
  if (job_->epilogue.sum_type != DType::Int32) return is_wide_sound_;
  // Subtracting the bias again overflows exactly where adding it did.
  Ints suspect = hn::Or(scaler_.out_of_range(least_), scaler_.out_of_range(most_));
  apply_sub_s(least_, bias_, suspect);
  apply_sub_s(most_, bias_, suspect);
  return !any_negative(hn::IfThenElseZero(
      hn::And(hn::FirstN(as_ints, width_), hn::Not(hn::Gt(least_, most_))), suspect));
}

}  // namespace tosaref::simd::TOSAREF_TARGET
