#include "conformance/selection.h"

#include <fnmatch.h>

#include <algorithm>

namespace tosaref {

bool Selection::allows_name(const std::string& name) const {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& pattern) {
           return fnmatch(("*" + pattern + "*").c_str(), name.c_str(), 0) == 0;
         });
}

bool Selection::allows_operator(std::string_view name) const {
  return operators.empty() || std::ranges::count(operators, name) > 0;
}

}  // namespace tosaref
