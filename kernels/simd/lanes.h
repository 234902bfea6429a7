#pragma once

// Vectors of 32-bit lanes, and how elements of each size get into them and out again.

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/shape.h"

namespace tosaref::simd::TOSAREF_TARGET {

namespace hn = hwy::HWY_NAMESPACE;

using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::int8_t;

inline constexpr hn::ScalableTag<int32_t> as_ints;
inline constexpr hn::ScalableTag<std::uint32_t> as_unsigned;
inline constexpr hn::ScalableTag<float> as_floats;
inline constexpr hn::ScalableTag<int64_t> as_longs;
inline constexpr hn::ScalableTag<std::uint64_t> as_unsigned_longs;

using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Longs = hn::Vec<hn::ScalableTag<int64_t>>;

inline constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<int32_t>());

// Not std::min and its like: an out-of-line copy of those could be shared with baseline code.
HWY_INLINE constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }
HWY_INLINE constexpr Index larger(Index a, Index b) { return a < b ? b : a; }

HWY_INLINE Ints splat(int32_t value) { return hn::Set(as_ints, value); }
HWY_INLINE Floats splat(float value) { return hn::Set(as_floats, value); }

template <class Vector>
HWY_INLINE Ints bits_of(Vector vector) {
  return hn::BitCast(as_ints, vector);
}
HWY_INLINE Floats floats_of(Ints bits) { return hn::BitCast(as_floats, bits); }

/// All ones where the mask is true.
template <class Mask>
HWY_INLINE Ints flags_of(Mask mask) {
  return hn::VecFromMask(as_ints, hn::RebindMask(as_ints, mask));
}
HWY_INLINE bool any_negative(Ints flags) { return !hn::AllFalse(as_ints, hn::Lt(flags, splat(0))); }

template <int Bits>
HWY_INLINE Ints shift_in_zeros(Ints bits) {
  return bits_of(hn::ShiftRight<Bits>(hn::BitCast(as_unsigned, bits)));
}

/// The high word of each 64-bit lane, moved to the low word.
template <class Vector>
HWY_INLINE Ints high_words(Vector vector) {
  return bits_of(hn::ShiftRight<32>(hn::BitCast(as_unsigned_longs, vector)));
}

/// Into the second-level cache. The address may lie past any object, so it is no pointer.
HWY_INLINE void prefetch_for_later(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
}

/// T is int8_t, int16_t or int32_t, and stands for any element of that size.
template <class T>
HWY_INLINE Ints load(const T* from) {
  if constexpr (sizeof(T) == 4) {
    return hn::LoadU(as_ints, from);
  } else {
    return hn::PromoteTo(as_ints, hn::LoadU(hn::Rebind<T, decltype(as_ints)>(), from));
  }
}

/// A whole vector of the tag's kind, with zeros for what lies at or past `end`.
template <class Tag, class T>
HWY_NOINLINE hn::Vec<Tag> load_tail(Tag tag, const T* from, const T* end) {
  T copy[hn::MaxLanes(Tag())] = {};
  if (from < end) std::memcpy(copy, from, (end - from) * sizeof(T));
  return hn::LoadU(tag, copy);
}

template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_before(Tag tag, const T* from, const T* end) {
  const bool is_whole = end - from >= Index{hn::MaxLanes(Tag())};
  return HWY_LIKELY(is_whole) ? hn::LoadU(tag, from) : load_tail(tag, from, end);
}

/// load() that reads nothing at or past `end`.
template <class T>
HWY_INLINE Ints load_before(const T* from, const T* end) {
  const auto elements = load_before(hn::Rebind<T, decltype(as_ints)>(), from, end);
  if constexpr (sizeof(T) == 4) {
    return elements;
  } else {
    return hn::PromoteTo(as_ints, elements);
  }
}

#ifdef __AVX512BW__

/// Stores `count` lanes, or all of them if that is more. Each lane must fit T.
template <class T>
HWY_INLINE void store_first(Ints values, Index count, T* to) {
  const bool is_whole = HWY_LIKELY(count >= lanes);
  const auto mask = static_cast<__mmask16>((1U << (is_whole ? 0 : count)) - 1);
  if constexpr (sizeof(T) == 4) {
    is_whole ? _mm512_storeu_si512(to, values.raw) : _mm512_mask_storeu_epi32(to, mask, values.raw);
  } else if constexpr (sizeof(T) == 2) {
    const __m256i narrow = _mm512_maskz_cvtepi32_epi16(0xFFFF, values.raw);
    is_whole ? _mm256_storeu_epi16(to, narrow) : _mm256_mask_storeu_epi16(to, mask, narrow);
  } else {
    const __m128i narrow = _mm512_maskz_cvtepi32_epi8(0xFFFF, values.raw);
    is_whole ? _mm_storeu_epi8(to, narrow) : _mm_mask_storeu_epi8(to, mask, narrow);
  }
}

template <class T>
HWY_INLINE void store(Ints values, T* to) {
  store_first(values, lanes, to);
}

/// Each lane may be anything, and is clamped to int8.
HWY_INLINE void store_saturated(Ints values, int8_t* to) {
  _mm_storeu_epi8(to, _mm512_maskz_cvtsepi32_epi8(0xFFFF, values.raw));
}

#else

template <class T>
HWY_INLINE void store(Ints values, T* to) {
  if constexpr (sizeof(T) == 4) {
    hn::StoreU(values, as_ints, to);
  } else {
    const hn::Rebind<T, decltype(as_ints)> as_narrow;
    hn::StoreU(hn::DemoteTo(as_narrow, values), as_narrow, to);
  }
}

template <class T>
HWY_INLINE void store_first(Ints values, Index count, T* to) {
  if (HWY_LIKELY(count >= lanes)) return store(values, to);
  T copy[lanes];
  store(values, copy);
  std::memcpy(to, copy, count * sizeof(T));
}

HWY_INLINE void store_saturated(Ints values, int8_t* to) { store(values, to); }

#endif

/// Calls `work` with a value of the integer type that has `size` bytes.
template <class Work>
HWY_INLINE auto with_size(Index size, Work work) {
  return size == 1 ? work(int8_t{}) : size == 2 ? work(int16_t{}) : work(int32_t{});
}

/// A vector whose 128-bit blocks are `stride` words apart in memory.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const int32_t* from, Index stride) {
  constexpr Index blocks = hn::MaxLanes(Tag()) / 4;
  if constexpr (blocks == 1) {
    return hn::BitCast(
        tag, hn::LoadU(hn::Repartition<int8_t, Tag>(), reinterpret_cast<const int8_t*>(from)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, from + blocks / 2 * stride, stride),
                       load_blocks(half, from, stride));
  }
}

/// Reads four words from each of `lanes` rows, and gives them as four vectors: one for each column.
HWY_INLINE void load_columns(const int32_t* rows, Index stride, Ints (&columns)[4]) {
  const auto row = [&](Index i) { return load_blocks(as_ints, rows + i * stride, 4 * stride); };
  const auto low = [](Ints a, Ints b) { return hn::InterleaveLower(as_ints, a, b); };
  const auto high = [](Ints a, Ints b) { return hn::InterleaveUpper(as_ints, a, b); };
  const Ints r0 = row(0), r1 = row(1), r2 = row(2), r3 = row(3);
  columns[0] = low(low(r0, r2), low(r1, r3));
  columns[1] = high(low(r0, r2), low(r1, r3));
  columns[2] = low(high(r0, r2), high(r1, r3));
  columns[3] = high(high(r0, r2), high(r1, r3));
}

}  // namespace tosaref::simd::TOSAREF_TARGET
