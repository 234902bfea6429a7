#include "debug/diff/history.h"

namespace tosaref {

void History::add(const Event& event, std::vector<bool> is_given, bool is_approximate,
                  bool is_undefined) {
  Undumped before;
  for (const Link& origin : event.origins) {
    const Entry& source = entries_[origin.event];
    if (!events[origin.event].computes()) before.any_undefined |= source.is_undefined;
    if (!is_undumped(origin)) continue;
    before.any_inexact |= source.before.any_inexact || !events[origin.event].is_exact;
    before.any_approximate |= source.before.any_approximate || source.is_approximate;
    before.any_undefined |= source.before.any_undefined || source.is_undefined;
  }
  events.push_back(event);
  entries_.push_back({std::move(is_given), is_approximate, is_undefined, before});
}

std::vector<Index> History::range_of(Index last, std::set<Index>& listed) const {
  Index repeats_left = 64;
  std::set<Index> found{last};
  for (auto each = found.rbegin(); each != found.rend(); ++each) {
    for (const Link& origin : events[*each].origins) {
      if (!is_undumped(origin) || found.contains(origin.event)) continue;
      if (listed.insert(origin.event).second || repeats_left-- > 0) found.insert(origin.event);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace tosaref
