#include "cli/suggestion.h"

#include <algorithm>

namespace tosaref::cli {
namespace {

/// Whether so many letters that are added, dropped, changed or swapped turn one into the other.
bool is_within(std::string_view a, std::string_view b, int slips) {
  const auto same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= slips;
  const auto holds_after = [&](std::size_t in_a, std::size_t in_b) {
    return is_within(a.substr(in_a), b.substr(in_b), slips - 1);
  };
  const bool is_swap = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return slips > 0 && (holds_after(1, 0) || holds_after(0, 1) || holds_after(1, 1) ||
                       (is_swap && holds_after(2, 2)));
}

}  // namespace

std::string suggestion_for(std::string_view typed, const std::vector<std::string>& names) {
  // Two slips would turn any short word into another.
  for (int slips = 1; slips <= (typed.size() > 6 ? 2 : 1); ++slips) {
    for (const std::string& name : names) {
      if (is_within(typed, name, slips)) return ". Did you mean " + name + "?";
    }
  }
  return "";
}

}  // namespace tosaref::cli
