#include "core/op.h"

#include <algorithm>
#include <array>

namespace tosaref {

namespace {

#define TOSAREF_NAME(NAME) #NAME,
constexpr auto names =
    std::to_array<std::string_view>({"UNKNOWN", TOSAREF_OPERATORS(TOSAREF_NAME)});
#undef TOSAREF_NAME

}  // namespace

std::string_view to_string(Op op) {
  const auto number = static_cast<std::size_t>(op);
  return names[number < names.size() ? number : 0];
}

Op parse_op(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? Op::UNKNOWN : static_cast<Op>(found - names.begin());
}

}  // namespace tosaref
