#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tosaref {

/// A set of profiles and extensions.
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

inline constexpr Features any_profile = pro_int | pro_fp;
inline constexpr Features all_features{(ext_inexactround.bits << 1) - 1};
inline constexpr Features all_extensions = all_features.without(any_profile);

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
