#pragma once

#include "conformance/runner/runner.h"

namespace tosaref {

/// Gives the device a few graphs that nearly any can run, until it has run one. Returns the last
/// result.
TestResult try_trivial_tests(const RunOptions& options, const Path& folder,
                             const std::atomic<bool>& stop);

}  // namespace tosaref
