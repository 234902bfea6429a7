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
  // The draft has renamed these two. Arm's tools know only the old names, so those are the ones
  // that we write.
  if (name == "AVG_POOL2D_V2") return Op::AVG_POOL2D_ADAPTIVE;
  if (name == "MAX_POOL2D_V2") return Op::MAX_POOL2D_ADAPTIVE;
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? Op::UNKNOWN : static_cast<Op>(found - names.begin());
}

}  // namespace tosaref
