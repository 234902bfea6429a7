#include "core/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "platform/files.h"

namespace tosaref {

bool Selection::allows_name(const std::string& name) const {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& pattern) {
           return platform::matches_wildcards("*" + pattern + "*", name);
         });
}

bool Selection::allows_operator(std::string_view name) const {
  return operators.empty() || std::ranges::count(operators, name) > 0;
}

std::string to_string(const Selection& selection) {
  std::vector<std::string> parts;
  if (!selection.allows(draft)) parts.emplace_back("for TOSA 1.0");
  if ((selection.offered | draft) != all_features)
    parts.push_back(fmt::format("for {}", fmt::join(names_of(selection.offered), ", ")));
  if (!selection.operators.empty())
    parts.push_back(fmt::format("of {}", fmt::join(selection.operators, ", ")));
  if (!selection.names.empty())
    parts.push_back(fmt::format("named {}", fmt::join(selection.names, ", ")));
  return parts.empty() ? "all" : fmt::format("those {}", fmt::join(parts, "; "));
}

}  // namespace tosaref
