// Runs one test on a device, and gives it a verdict.
#pragma once

#include "conformance/runner/runner.h"

namespace tosaref {

/// Any program can exit with 2. So a refusal counts only from a device that has run a valid graph.
enum class Trust { undecided, earned, lacking };

struct TestOutcome {
  /// Empty if the selection leaves the test out, if `stop` has ended it, or if it waits.
  std::optional<TestResult> result;
  bool waits_for_trust = false;
  bool has_not_started = false;  ///< the shell could not start the device's command
};

/// `work_dir` need not exist.
TestOutcome run_test(const FoundTest& test, const RunOptions& options, Trust trust,
                     const Path& work_dir, const std::atomic<bool>& stop);

}  // namespace tosaref
