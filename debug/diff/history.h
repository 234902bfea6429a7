#pragma once

// The events of a run that follows a device, and which of their results the device has given.

#include <set>

#include "debug/walk.h"

namespace tosaref {

class History {
 public:
  /// The operators before an event whose results the device did not dump. Each flag says whether
  /// any of them is of that kind.
  struct Undumped {
    bool any_inexact = false;
    bool any_approximate = false;  ///< it may be further off than correct rounding
    /// It broke a REQUIRE, or read a constant that the device has wrong.
    bool any_undefined = false;
  };

  /// Events come in run order. `is_given` has an entry for each output.
  void add(const Event& event, std::vector<bool> is_given, bool is_approximate, bool is_undefined);
  /// For a constant that the device has wrong, and that the run cannot change.
  void mark_wrong_constant(Index event) { entries_[event].is_undefined = true; }

  [[nodiscard]] const Undumped& undumped_before(Index event) const {
    return entries_[event].before;
  }

  /// The event, and those whose results reach it without being dumped, in run order. In a loop,
  /// each range can reach back to its start. To keep the total size linear, a range takes only a
  /// few of the events that are in `listed` already.
  [[nodiscard]] std::vector<Index> range_of(Index last, std::set<Index>& listed) const;

  std::vector<Event> events;

 private:
  struct Entry {
    std::vector<bool> is_given;
    bool is_approximate;
    bool is_undefined;
    Undumped before;
  };

  [[nodiscard]] bool is_undumped(const Link& link) const {
    return events[link.event].computes() && !entries_[link.event].is_given[link.output];
  }

  std::vector<Entry> entries_;
};

}  // namespace tosaref
