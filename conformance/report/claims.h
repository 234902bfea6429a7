// What a vendor may claim after a run, for each profile and extension.
#pragma once

#include "conformance/report/results.h"

namespace tosaref {

struct Claim {
  enum State { complete, partial, failing, unsupported };
  static constexpr std::array<std::string_view, 4> state_names{"complete", "partial", "failing",
                                                               "unsupported"};

  std::string name;  ///< such as "EXT-BF16", or "PRO-INT in 1.1" for what the draft adds to it
  State state;
  std::string evidence;  ///< the counts, and what is missing, in words
};

/// One for each profile and extension that some test needs.
std::vector<Claim> claims_of(const Results& results);

}  // namespace tosaref
