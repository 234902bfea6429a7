#include "core/selection.h"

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

}  // namespace tosaref
