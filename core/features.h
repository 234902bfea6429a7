#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dtype.h"

namespace tosaref {

/// A set of profiles and extensions, and whether the 1.1 draft counts.
///
/// As a requirement it asks for any one of its profiles and for all of its extensions, which is
/// how each row of the specification's type tables reads.
struct Features {
  std::uint32_t bits = 0;

  constexpr Features operator|(Features other) const { return {bits | other.bits}; }
  constexpr Features operator&(Features other) const { return {bits & other.bits}; }
  [[nodiscard]] constexpr Features without(Features other) const { return {bits & ~other.bits}; }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }
  bool operator==(const Features&) const = default;
};

inline constexpr Features pro_int{1U << 0};
inline constexpr Features pro_fp{1U << 1};
inline constexpr Features ext_int16{1U << 2};
inline constexpr Features ext_int4{1U << 3};
inline constexpr Features ext_bf16{1U << 4};
inline constexpr Features ext_fp8e4m3{1U << 5};
inline constexpr Features ext_fp8e5m2{1U << 6};
inline constexpr Features ext_fft{1U << 7};
inline constexpr Features ext_variable{1U << 8};
inline constexpr Features ext_controlflow{1U << 9};
inline constexpr Features ext_dynamic{1U << 10};
inline constexpr Features ext_doubleround{1U << 11};
inline constexpr Features ext_inexactround{1U << 12};

inline constexpr Features ext_int64{1U << 13};
inline constexpr Features ext_shape{1U << 14};
inline constexpr Features ext_mx_common{1U << 15};
inline constexpr Features ext_mx_fp4e2m1{1U << 16};
inline constexpr Features ext_mx_fp6e2m3{1U << 17};
inline constexpr Features ext_mx_fp6e3m2{1U << 18};
inline constexpr Features ext_mx_fp8e4m3{1U << 19};
inline constexpr Features ext_mx_fp8e5m2{1U << 20};
inline constexpr Features ext_mx_int8{1U << 21};
inline constexpr Features ext_mxfp_conv{1U << 22};
inline constexpr Features ext_argmin{1U << 23};
/// Whatever TOSA 1.0.2 lacks. Each of the draft's own extensions implies it.
inline constexpr Features draft{1U << 24};

inline constexpr Features any_profile = pro_int | pro_fp;
inline constexpr Features all_features{(draft.bits << 1) - 1};
inline constexpr Features all_extensions = all_features.without(any_profile | draft);

bool needs_draft(Features requirement);

/// The draft's DEDUCE-EXT: the extensions that bring the type, if any does.
Features extensions_of(DType dtype);

/// The part of a requirement that a device does not meet. An extension counts only together with
/// the profile that it extends.
Features unmet(Features requirement, Features offered);

/// What every device that meets the requirement offers.
Features implied_by(Features requirement);

/// The specification's names, such as "PRO-INT" and "EXT-BF16".
std::vector<std::string> names_of(Features features);

/// A requirement in words: "PRO-INT or PRO-FP", "EXT-BF16 and EXT-FP8E4M3".
std::string to_string(Features requirement);

/// Takes "EXT-BF16", "tosa-ext-bf16" or "bf16", in any case.
std::optional<Features> parse_feature(std::string_view name);

}  // namespace tosaref
