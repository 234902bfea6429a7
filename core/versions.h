#pragma once

#include <string_view>

namespace tosaref {

/// The versions of TOSA that tosaref knows: 1.0.2, and the 1.1 draft.
enum class SpecVersion { v1_0, v1_1, never };

constexpr std::string_view to_string(SpecVersion version) {
  return version == SpecVersion::v1_0 ? "1.0" : "1.1";
}

/// When the specification gained an operator, a type, a type row or an attribute, and when it lost
/// it.
struct Versions {
  [[nodiscard]] constexpr bool is_draft() const { return added == SpecVersion::v1_1; }
  [[nodiscard]] constexpr bool is_removed() const { return removed != SpecVersion::never; }

  SpecVersion added = SpecVersion::v1_0;
  SpecVersion removed = SpecVersion::never;
};

inline constexpr Versions since_1_1{SpecVersion::v1_1};

/// The 1.1 draft had it for a while, and files from that time have it.
inline constexpr Versions dropped_from_1_1{SpecVersion::v1_1, SpecVersion::v1_1};

}  // namespace tosaref
