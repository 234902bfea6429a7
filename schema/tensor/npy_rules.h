// What a readable .npy file must hold, to stand for a tensor.
#pragma once

#include <algorithm>

#include "core/diagnostic.h"

namespace tosaref {

inline constexpr Rule npy_shape{
    Verdict::not_run, "npy.shape",
    "the tensor's shape; a flat array, or extra axes of size 1, will also do"};
inline constexpr Rule npy_packed_shape{
    Verdict::not_run, "npy.shape",
    "packed bytes in a uint8 file. With one element to a byte, save "
    "the array with its ml_dtypes type"};
inline constexpr Rule npy_bits_fit{Verdict::not_run, "npy.value",
                                   "each element in the low bits of its byte, as ml_dtypes has it"};
inline constexpr Rule npy_integer_type{
    Verdict::not_run, "npy.type",
    "integers for an integer or bool tensor. Quantize float data first, then save it as integers"};
inline constexpr Rule npy_float_type{
    Verdict::not_run, "npy.type",
    "floats for a float tensor, or its bit patterns as an unsigned or "
    "void type of the same width"};
inline constexpr Rule npy_same_type{Verdict::not_run, "npy.type",
                                    "a result in the output's own type"};
inline constexpr Rule npy_precise_type{Verdict::not_run, "npy.type",
                                       "a reference in fp64, from a run with --precise_mode=1"};
inline constexpr Rule npy_integer_fits{
    Verdict::not_run, "npy.value",
    "values in the range of the tensor's type, with its zero point applied. Only where the graph "
    "itself takes the bits as unsigned, save them as uint8 or uint16"};
inline constexpr Rule npy_float_is_exact{
    Verdict::not_run, "npy.value",
    "values that the tensor's type holds exactly. Round them with astype() before saving"};

/// Whether the file could be read, and holds another tensor than the one that was asked for.
inline bool is_npy_mismatch(const Diagnostic& fault) {
  const Rules all{npy_shape,        npy_packed_shape, npy_bits_fit,
                  npy_integer_type, npy_float_type,   npy_same_type,
                  npy_precise_type, npy_integer_fits, npy_float_is_exact};
  return std::ranges::any_of(all, [&](const Rule& rule) { return fault.breaks(rule); });
}

}  // namespace tosaref
