#include "core/op.h"

#include <array>

namespace tosaref {

std::string_view to_string(Op op) {
#define TOSAREF_NAME(NAME) #NAME,
  static constexpr auto names = std::to_array<std::string_view>(
      {"UNKNOWN", TOSAREF_OPERATORS(TOSAREF_NAME) TOSAREF_DRAFT_OPERATORS(TOSAREF_NAME)});
#undef TOSAREF_NAME
  const auto number = static_cast<std::size_t>(op);
  return names[number < names.size() ? number : 0];
}

}  // namespace tosaref
