// quant/block_scale.h, on vectors. fp32 holds every scaled value exactly, unless it overflows.

#include "kernels/simd/floats.h"
#include "kernels/simd/integers.h"
#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {
namespace {

constexpr Index block_vectors = block_size / lanes;
constexpr int32_t nan_scale = 0xFF;

/// calc_block_scale's byte, from the bits of the largest magnitude.
int32_t scale_byte(int32_t largest, double limit) {
  if (largest >= 0x7F800000) return nan_scale;
  // Positive doubles are in the order of their bits, and each 2^52 of those doubles them.
  const double number = __builtin_bit_cast(float, largest);
  const int64_t excess = __builtin_bit_cast(int64_t, number) - __builtin_bit_cast(int64_t, limit);
  return static_cast<int32_t>(smaller(larger((excess >> 52) + 128, 0), 254));
}

/// The value nearest to each number, as a sign-extended byte.
HWY_INLINE Ints nearest_values(Floats x, const BlockCastJob& job) {
  const OperandType& type = job.value_type;
  if (type.exponent_bits == 0) {
    const Ints units = hn::ConvertTo(as_ints, nearest_whole(hn::Mul(x, splat(64.0F))));
    return clamp(units, splat(INT8_MIN), splat(INT8_MAX));
  }
  const int dropped = 23 - (type.bits - 1 - type.exponent_bits);
  const Floats size = hn::Min(hn::Abs(x), splat(job.highest));
  const Ints binade = bits_of(hn::Max(hn::And(size, infinity()), splat(job.least_normal)));
  // Adding a much larger number pushes out the bits that the format lacks.
  const Ints large = hn::Add(binade, splat(dropped << 23));
  const Ints steps = hn::Sub(bits_of(hn::Add(size, floats_of(large))), large);
  const Ints start = hn::ShiftRightSame(hn::Sub(binade, bits_of(splat(job.least_normal))), dropped);
  const Ints sign = splat(int32_t{static_cast<int8_t>(1 << (type.bits - 1))});
  return hn::Or(hn::Add(start, steps), hn::And(hn::ShiftRight<31>(bits_of(x)), sign));
}

template <class Format>
void make_blocks(const BlockCastJob job, Range blocks) {
  for (Index block = blocks.first; block < blocks.last; ++block) {
    const auto* input = reinterpret_cast<const typename Format::Bits*>(job.floats);
    Ints largest = splat(0);
    for (Index v = 0; v < block_vectors; ++v) {
      const Floats x = Format::widen(load(input + block * block_size + v * lanes));
      largest = hn::Max(largest, bits_of(hn::Abs(x)));
    }
    const int32_t scale = scale_byte(hn::GetLane(hn::MaxOfLanes(as_ints, largest)), job.limit);
    const Floats inverse = scale_in_second_byte(splat((254 - scale) * 256));
    if (job.scales != nullptr) job.scales[block] = static_cast<std::byte>(scale);

    for (Index i = block * block_size; i < (block + 1) * block_size; i += lanes) {
      const Ints bits = load(input + i);
      const Floats x = Format::widen(bits);
      const auto is_negative_nan =
          hn::And(hn::RebindMask(as_ints, hn::IsNaN(x)), hn::Lt(bits, splat(0)));
      const Ints values = scale == nan_scale
                              ? hn::IfThenElse(is_negative_nan, splat(job.byte_under_nan[0]),
                                               splat(job.byte_under_nan[1]))
                              : nearest_values(hn::Mul(x, inverse), job);
      if (job.scales != nullptr) {
        store(values, reinterpret_cast<int8_t*>(job.values) + i);
      } else {
        const Ints second_byte = splat(static_cast<int8_t>(scale) * 256);
        store(hn::Or(hn::And(values, splat(0xFF)), second_byte),
              reinterpret_cast<int16_t*>(job.values) + i);
      }
    }
  }
}

template <class Format>
void read_blocks(const BlockCastJob job, Range blocks) {
  for (Index i = blocks.first * block_size; i < blocks.last * block_size; i += lanes) {
    const Ints bits = job.scales == nullptr ? load(reinterpret_cast<const int16_t*>(job.values) + i)
                                            : load(reinterpret_cast<const int8_t*>(job.values) + i);
    const Floats scale = scale_in_second_byte(
        job.scales == nullptr ? bits
                              : splat(static_cast<int32_t>(job.scales[i / block_size]) << 8));
    const Floats values =
        hn::GatherIndex(as_floats, job.value_type.values, hn::And(bits, splat(0xFF)));
    store(Format::narrow(hn::Mul(values, scale)),
          reinterpret_cast<typename Format::Bits*>(job.floats) + i);
  }
}

}  // namespace

void to_blocks(const BlockCastJob& job, Range blocks) {
  with_any_format(job.float_type, [&]<class Format>(Format) { make_blocks<Format>(job, blocks); });
}

void from_blocks(const BlockCastJob& job, Range blocks) {
  with_any_format(job.float_type, [&]<class Format>(Format) { read_blocks<Format>(job, blocks); });
}

}  // namespace tosaref::simd::TOSAREF_TARGET
