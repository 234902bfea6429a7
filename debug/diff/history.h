#pragma once

// The events of a run that follows a device, and which of their results the device has given.

#include <set>

#include "debug/walk.h"

namespace tosaref {

class History {
 public:
  /// What holds of some operator whose result reaches an event unseen.
  struct Unseen {
    bool has_inexact = false;
    bool has_loose = false;  ///< inexact, and not just by correct rounding
    bool has_spoilt = false;
  };

  /// Events come in run order. `is_given` has an entry for each output.
  void add(const Event& event, std::vector<bool> is_given, bool is_loose, bool is_spoilt);
  /// For a constant that the device has wrong, and that the run cannot change.
  void spoil_constant(Index event) { entries_[event].is_spoilt = true; }

  [[nodiscard]] const Unseen& unseen_before(Index event) const { return entries_[event].before; }

  /// The event, and those whose results reach it unseen, in run order. Ranges in a loop can each
  /// reach back to its start, so this repeats only the nearest of those that `listed` has.
  [[nodiscard]] std::vector<Index> range_of(Index last, std::set<Index>& listed) const;

  std::vector<Event> events;

 private:
  struct Entry {
    std::vector<bool> is_given;
    bool is_loose;
    bool is_spoilt;
    Unseen before;
  };

  [[nodiscard]] bool is_unseen(const Link& link) const {
    return events[link.event].computes() && !entries_[link.event].is_given[link.output];
  }

  std::vector<Entry> entries_;
};

}  // namespace tosaref
