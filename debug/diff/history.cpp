#include "debug/diff/history.h"

namespace tosaref {

void History::add(const Event& event, std::vector<bool> is_given, bool is_loose, bool is_spoilt) {
  Unseen before;
  for (const Link& origin : event.origins) {
    const Entry& source = entries_[origin.event];
    if (!events[origin.event].computes()) before.has_spoilt |= source.is_spoilt;
    if (!is_unseen(origin)) continue;
    before.has_inexact |= source.before.has_inexact || !events[origin.event].is_exact;
    before.has_loose |= source.before.has_loose || source.is_loose;
    before.has_spoilt |= source.before.has_spoilt || source.is_spoilt;
  }
  events.push_back(event);
  entries_.push_back({std::move(is_given), is_loose, is_spoilt, before});
}

std::vector<Index> History::range_of(Index last, std::set<Index>& listed) const {
  Index repeats_left = 64;
  std::set<Index> found{last};
  for (auto each = found.rbegin(); each != found.rend(); ++each) {
    for (const Link& origin : events[*each].origins) {
      if (!is_unseen(origin) || found.contains(origin.event)) continue;
      if (listed.insert(origin.event).second || repeats_left-- > 0) found.insert(origin.event);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace tosaref
