#pragma once

#include "tests/support/testing.h"

namespace tosaref::testing {

struct Comparison {
  bool is_valid = false;
  /// The least over the instruction sets, so that a test can tell that each one's code ran.
  Index nodes_by_kernel = 0;
  Index longest_step = 0;
  Index kept_bytes = 0;  ///< the least too
};

/// Checks that the fast engine gives the reference engine's verdict and bits, on each instruction
/// set that this processor has, with one thread and with three.
Comparison compare_engines(const TestCase& test, const std::string& name);

}  // namespace tosaref::testing
