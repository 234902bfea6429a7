#include "kernels/simd/products/finisher.h"

#include "kernels/simd/products/float_epilogue.h"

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

bool can_be_quick(const ProductJob& job, Ints bias, Ints shifts) {
  if (job.epilogue.output_type != DType::Int8 || job.epilogue.sum_type != DType::Int32 ||
      job.most_sum > INT32_MAX)
    return false;
  const auto are_within = [](Ints values, int32_t low, int32_t high) {
    return hn::AllTrue(as_ints, hn::Eq(clamp(values, splat(low), splat(high)), values));
  };
  const auto room = static_cast<int32_t>(INT32_MAX - job.most_sum);
  return are_within(bias, -room, room) && are_within(shifts, least_quick_shift, most_quick_shift);
}

}  // namespace

Finisher::Finisher(const ProductJob& job, Index first_column, Ints correction)
    : multipliers_(job.epilogue.multipliers == nullptr
                       ? splat(0)
                       : load(job.epilogue.multipliers + first_column)),
      shifts_(job.epilogue.multipliers == nullptr ? splat(32)
                                                  : load(job.epilogue.shifts + first_column)),
      bias_(load_bias(job, first_column)),
      offset_(hn::Add(bias_, correction)),
      least_(splat(INT32_MAX)),
      most_(splat(INT32_MIN)),
      job_(&job),
      first_column_(first_column),
      width_(smaller(lanes, job.columns - first_column)),
      is_quick_(can_be_quick(job, bias_, shifts_)) {}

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
  if (is_quick_) {
    finish_quickly(sums, stride, first_row, count);
  } else if (job_->epilogue.sum_type == DType::Int32) {
    finish_integers(sums, stride, first_row, count);
  } else {
    finish_floats(sums, stride, first_row, count);
  }
}

void Finisher::finish_quickly(const int32_t* sums, Index stride, Index first_row, Index count) {
  const Epilogue& epilogue = job_->epilogue;
  const QuickScaler scaler(multipliers_, shifts_, epilogue.output_zp);
  const Ints offset = offset_;
  const auto rescale = [&]<bool RoundsTwice>() __attribute__((always_inline)) {
    if (epilogue.low > INT8_MIN || epilogue.high < INT8_MAX || width_ < lanes) {
      const Ints low = splat(static_cast<int32_t>(epilogue.low));
      const Ints high = splat(static_cast<int32_t>(epilogue.high));
      return write_rows<int8_t>(sums, stride, first_row, count, [&](Ints sum) {
        return clamp(scaler.apply<RoundsTwice>(hn::Add(sum, offset)), low, high);
      });
    }
    const Index columns = job_->columns;
    auto* output = reinterpret_cast<int8_t*>(job_->output) + first_row * columns + first_column_;
#pragma GCC unroll 2
    for (Index row = 0; row < count; ++row) {
      store_saturated(scaler.apply<RoundsTwice>(hn::Add(load(sums + row * stride), offset)),
                      output + row * columns);
    }
  };
  epilogue.double_round ? rescale.template operator()<true>()
                        : rescale.template operator()<false>();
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
    const Scaler scaler(multipliers_, shifts_);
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
    write_rows<Bits>(sums, stride, first_row, count, [&, clamped = FloatClamp(epilogue)](Ints sum) {
      return Format::narrow(clamped(Format::round(biased(sum))));
    });
  });
}

void Finisher::finish(const int64_t* sums, Index stride, Index first_row, Index count) {
  const Epilogue& epilogue = job_->epilogue;
  const Index columns = job_->columns;
  const Index width = width_;
  const Index first = first_row * columns + first_column_;
  const auto* biases = reinterpret_cast<const int64_t*>(epilogue.bias);
  WideInts bias = WideInts::of(splat(0));
  if (biases != nullptr && epilogue.has_one_bias) {
    bias.lower = bias.upper = hn::Set(as_longs, *biases);
  } else if (biases != nullptr) {
    bias = WideInts::before(biases + first_column_, biases + columns);
  }
  Ints suspect = splat(0);
  const auto biased = [&](Index row) HWY_ATTR {
    const int64_t* from = sums + row * stride;
    const WideInts value{hn::Add(hn::LoadU(as_longs, from), bias.lower),
                         hn::Add(hn::LoadU(as_longs, from + lanes / 2), bias.upper)};
    suspect = hn::Or(suspect, hn::Or(beyond_bits<48>(value.lower), beyond_bits<48>(value.upper)));
    return value;
  };
  const auto rescale = [&]<class T>(T) {
    const WideInts multipliers = WideInts::of(multipliers_);
    const WideInts shifts = WideInts::of(shifts_);
    const Ints zero_point = splat(epilogue.output_zp);
    const Ints low = splat(static_cast<int32_t>(epilogue.low));
    const Ints high = splat(static_cast<int32_t>(epilogue.high));
    T* output = reinterpret_cast<T*>(job_->output) + first;
    for (Index row = 0; row < count; ++row) {
      const Ints scaled = apply_scale_16(biased(row), multipliers, shifts, suspect);
      store_first(clamp(apply_add_s(scaled, zero_point, suspect), low, high), width,
                  output + row * columns);
    }
  };
  if (epilogue.multipliers != nullptr) with_size(element_size(epilogue.output_type), rescale);
  for (Index row = 0; epilogue.multipliers == nullptr && row < count; ++row) {
    const WideInts value = biased(row);
    std::memcpy(reinterpret_cast<int64_t*>(job_->output) + first + row * columns, &value,
                width * sizeof(int64_t));
  }
  is_wide_sound_ &= !any_negative(suspect);
}

bool Finisher::is_sound() const {
  if (is_quick_ || job_->epilogue.sum_type != DType::Int32) return is_wide_sound_;
  const Scaler scaler(multipliers_, shifts_);
  // Subtracting the bias again overflows exactly where adding it did.
  Ints suspect = hn::Or(scaler.out_of_range(least_), scaler.out_of_range(most_));
  apply_sub_s(least_, bias_, suspect);
  apply_sub_s(most_, bias_, suspect);
  return !any_negative(hn::IfThenElseZero(
      hn::And(hn::FirstN(as_ints, width_), hn::Not(hn::Gt(least_, most_))), suspect));
}

}  // namespace tosaref::simd::TOSAREF_TARGET
