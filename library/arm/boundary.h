#pragma once

// Arm's functions answer with a bool, so the reason for a false goes to stderr.

#include <cstdio>

#include "include/tosaref_arm.h"
#include "library/boundary.h"
#include "quant/float_environment.h"

namespace tosaref {

/// What `work` returns, or false if it throws.
template <class Work>
bool answer_of(Work work) noexcept {
  bool answer = false;
  tosaref_error* error = guarded([&] {
    const DefaultFloatEnvironment rounding;
    answer = work();
  });
  std::fputs(tosaref_error_text(error), stderr);
  tosaref_error_free(error);
  return answer;
}

}  // namespace tosaref
