#pragma once

#include "conformance/runner/test_run.h"

namespace tosaref {

/// Gives the device a few graphs that nearly any can run, until it has run one. Returns the last
/// outcome, which always has a result. It has_not_started only if none of them has started.
TestOutcome try_trivial_tests(const RunOptions& options, const Path& folder,
                              const std::atomic<bool>& stop);

}  // namespace tosaref
