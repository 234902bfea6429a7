#pragma once

// Each reader walks the rows of a panel, and gives its weights as the words that a step takes.

#include "kernels/simd/products/arithmetic.h"

namespace tosaref::simd::TOSAREF_TARGET {

/// A product keeps this many rows by this many vectors of sums in registers.
inline constexpr Index tile_rows = lanes == 4 ? 4 : 6;
inline constexpr Index tile_vectors = lanes == 16 ? 4 : 2;
inline constexpr Index tile_columns = tile_vectors * lanes;

template <Index PerWord, Index Bits, bool HasScales = false>
struct PanelReader {
  static constexpr PanelForm form{lanes, tile_columns, PerWord, Bits, HasScales};

  HWY_INLINE PanelReader(const std::byte* panel, Index vectors, const ProductJob& /*job*/)
      : at(panel), vectors(vectors) {}

  HWY_INLINE void enter_row(Index /*word*/) {}
  HWY_INLINE void leave_row() { at += form.row_bytes(vectors); }

  template <class Tag>
  [[nodiscard]] HWY_INLINE auto elements(Tag tag, Index v) const {
    const std::byte* first = at + v * Bits / 8 * lanes * PerWord;
    return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<Tag>*>(first));
  }

  const std::byte* at;
  Index vectors;
};

/// Weights that are such words already.
struct WordReader : PanelReader<1, 32> {
  using PanelReader::PanelReader;
  [[nodiscard]] HWY_INLINE Ints read(Index v) const { return elements(as_ints, v); }
};

struct Int4QuadReader : PanelReader<4, 4> {
  using PanelReader::PanelReader;

  [[nodiscard]] HWY_INLINE Ints read(Index v) const {
    const hn::ScalableTag<int8_t> as_bytes;
    const Ints both = elements(as_ints, v);
    const Ints nibbles = hn::And(v % 2 == 0 ? both : hn::ShiftRight<4>(both), splat(0x0F0F0F0F));
    const Ints sign = splat(0x08080808);
    return bits_of(
        hn::Sub(hn::BitCast(as_bytes, hn::Xor(nibbles, sign)), hn::BitCast(as_bytes, sign)));
  }
};

template <Index Bits>
struct PairReader : PanelReader<2, Bits> {
  static constexpr hn::ScalableTag<int16_t> as_pairs{};

  HWY_INLINE PairReader(const std::byte* panel, Index vectors, const ProductJob& job)
      : PanelReader<2, Bits>(panel, vectors, job),
        zero_point(hn::Set(as_pairs, static_cast<int16_t>(job.weight_zp))) {}

  [[nodiscard]] HWY_INLINE Ints read(Index v) const {
    const auto bytes =
        hn::PromoteTo(as_pairs, this->elements(hn::Rebind<int8_t, decltype(as_pairs)>(), v));
    if constexpr (Bits == 8) return bits_of(hn::Sub(bytes, zero_point));
    return bits_of(v % 2 == 0 ? hn::ShiftRight<12>(hn::ShiftLeft<12>(bytes))
                              : hn::ShiftRight<4>(bytes));
  }

  hn::Vec<hn::ScalableTag<int16_t>> zero_point;
};

template <class Format>
struct HalfReader : PanelReader<1, 16> {
  using PanelReader::PanelReader;

  [[nodiscard]] HWY_INLINE Ints read(Index v) const {
    const auto halves = elements(Fp16Format::as_bits, v);
    if constexpr (std::is_same_v<Format, Fp16Format>) return bits_of(Fp16Format::widen(halves));
    return bits_of(Format::widen(hn::PromoteTo(as_ints, halves)));
  }
};

template <Index Bits>
struct ScaledReader : PanelReader<1, Bits, true> {
  using PanelReader<1, Bits, true>::PanelReader;
  static constexpr hn::Rebind<int8_t, decltype(as_ints)> as_bytes{};

  HWY_INLINE void enter_row(Index word) {
    if (word % block_size != 0) return;
#pragma GCC unroll 4
    for (Index v = 0; v < this->vectors; ++v, this->at += lanes)
      scales[v] =
          scale_in_second_byte(hn::ShiftLeft<8>(load(reinterpret_cast<const int8_t*>(this->at))));
  }

  Floats scales[tile_vectors] = {};
};

struct MxInt8Reader : ScaledReader<8> {
  using ScaledReader::ScaledReader;

  [[nodiscard]] HWY_INLINE Ints read(Index v) const {
    const Floats units = hn::ConvertTo(as_floats, hn::PromoteTo(as_ints, elements(as_bytes, v)));
    return bits_of(hn::Mul(hn::Mul(units, splat(0x1p-6F)), scales[v]));
  }
};

/// With its fields moved to those of an fp16, a float of up to 8 bits is off by a power of two.
template <Index Bits>
struct MinifloatReader : ScaledReader<Bits> {
  using Halves = Fp16Format::Halves;

  HWY_INLINE MinifloatReader(const std::byte* panel, Index vectors, const ProductJob& job)
      : ScaledReader<Bits>(panel, vectors, job) {
    const OperandType& type = job.weight_type;
    const int bias = (1 << (type.exponent_bits - 1)) - 1;
    to_fields = halves(1 << (3 + type.exponent_bits));
    fields = halves(0x8000 | 0x7FFF >> (5 - type.exponent_bits));
    nan_bit = halves(type.exponent_bits == 4 ? 0x4000 : 0);
    factor = splat(static_cast<float>(1 << (15 - bias)));
  }

  [[nodiscard]] HWY_INLINE Ints read(Index v) const {
    const Halves bytes = hn::PromoteTo(Fp16Format::as_bits, this->elements(this->as_bytes, v));
    Halves bits;
    if constexpr (Bits == 4) {
      const Halves on_top = v % 2 == 0 ? hn::ShiftLeft<12>(bytes) : hn::ShiftLeft<8>(bytes);
      bits = hn::And(hn::ShiftRight<3>(on_top), halves(0x8E00));
    } else {
      bits = hn::And(hn::Mul(bytes, to_fields), fields);
      // fp8e4m3's NaN is all ones, so it alone carries into the exponent's top bit.
      bits = hn::OrAnd(bits, hn::Add(bits, to_fields), nan_bit);
    }
    return bits_of(hn::Mul(hn::Mul(Fp16Format::widen(bits), factor), this->scales[v]));
  }

  HWY_INLINE static Halves halves(int bits) {
    return hn::Set(Fp16Format::as_bits, static_cast<int16_t>(bits));
  }

  Halves to_fields;
  Halves fields;
  Halves nan_bit;
  Floats factor;
};

template <class Reader>
HWY_NOINLINE void unpack_panel(Reader reader, Index words, int32_t* to) {
  for (Index word = 0; word < words; ++word, reader.leave_row()) {
    reader.enter_row(word);
#pragma GCC unroll 4
    for (Index v = 0; v < tile_vectors; ++v) {
      if (v < reader.vectors) store(reader.read(v), to + (word * reader.vectors + v) * lanes);
    }
  }
}

/// Calls `work` with the reader of the job's kept weights, as its template argument.
template <class Arithmetic, class Work>
HWY_INLINE auto with_reader(const ProductJob& job, Work work) {
  using Weight = typename Arithmetic::Weight;
  const OperandType& type = job.weight_type;
  if constexpr (std::is_same_v<Weight, AnyFloats>) {
    if (type.bits == 32) return work.template operator()<WordReader>();
    if (type.dtype == DType::Fp16) return work.template operator()<HalfReader<Fp16Format>>();
    if (type.dtype == DType::Bf16) return work.template operator()<HalfReader<Bf16Format>>();
    if (type.exponent_bits == 0) return work.template operator()<MxInt8Reader>();
    return type.bits == 4 ? work.template operator()<MinifloatReader<4>>()
                          : work.template operator()<MinifloatReader<8>>();
  } else if constexpr (per_word<Arithmetic> == 4) {
    return type.bits == 4 ? work.template operator()<Int4QuadReader>()
                          : work.template operator()<WordReader>();
  } else if constexpr (sizeof(Weight) == sizeof(typename Arithmetic::Packed)) {
    return work.template operator()<WordReader>();
  } else if constexpr (per_word<Arithmetic> == 2) {
    return type.bits == 4 ? work.template operator()<PairReader<4>>()
                          : work.template operator()<PairReader<8>>();
  } else {
    return work.template operator()<HalfReader<typename Arithmetic::Format>>();
  }
}

template <class Arithmetic>
PanelForm panel_form(const ProductJob& job) {
  PanelForm form = with_reader<Arithmetic>(job, []<class Reader> { return Reader::form; });
  form.element_bits = form.element_bits * form.per_word / per_word<Arithmetic>;
  form.per_word = per_word<Arithmetic>;
  return form;
}

}  // namespace tosaref::simd::TOSAREF_TARGET
