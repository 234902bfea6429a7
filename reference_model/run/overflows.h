#pragma once

#include <map>

#include "core/diagnostic.h"

namespace tosaref {

/// The integer sums that a datapath's accumulator has wrapped or saturated, by node.
class Overflows {
 public:
  void add(const Region& region, NodeId node, Index count);
  void operator+=(const Overflows& other);

  [[nodiscard]] Index count() const;
  /// One for each node.
  [[nodiscard]] std::vector<Diagnostic> warnings() const;

 private:
  struct Entry {
    Diagnostic warning;
    Index count = 0;
  };

  std::map<std::pair<std::string, NodeId>, Entry> entries_;
};

}  // namespace tosaref
