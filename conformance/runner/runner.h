#pragma once

// Runs a suite on a device, and judges each result.

#include <atomic>
#include <functional>
#include <optional>

#include "conformance/report/expectations.h"
#include "core/selection.h"
#include "harness/device.h"
#include "reference_model/options.h"

namespace tosaref {

struct RunOptions {
  Device device;
  /// Asks for the bits of the stored result, or else of this model, in place of the accuracy.
  bool bit_exact = false;
  /// With a device, whose bits it must have. Without one, it is what is under test.
  std::shared_ptr<const Datapath> datapath;
  double timeout_seconds = 60;
  Selection selection;
  Options model;

  /// Where each test's files stay after it has run. Empty means nowhere.
  Path keep_dir;
  /// Where a target's failures keep what repeats them.
  Path failures_dir;
  /// With a descriptor's path after it, the command that runs one test again.
  std::string repeat_command;
};

struct FoundTest {
  std::string name;
  Path descriptor;
  std::string origin;  ///< in words, if tosaref has generated its suite
  /// Its suite was generated with a filter, or only some of its folders are given.
  bool lacks_siblings = false;
};

/// Marks a --keep_dir, whose descriptors are copies and no tests.
inline constexpr std::string_view keep_dir_mark = ".tosaref-kept";

/// Every desc.json in or below the folders, by name. A path may also be a descriptor itself.
std::vector<FoundTest> find_tests(const std::vector<Path>& paths);

struct SuiteRun {
  Shard shard;
  Index jobs = 0;
  Path report_dir;  ///< empty for no reports
  bool resumes = false;
  Expectations expectations;
  /// Called last, with the folder that an earlier run's reports have moved to.
  std::function<void(const Path& folder)> on_set_aside;
  /// Called first, with the results that are kept from an earlier run.
  std::function<void(const Results& earlier)> on_resume;
  /// Called for each test, one call at a time. `result` is null for a test that is left out.
  std::function<void(const TestResult* result, Index total)> on_progress;
};

/// Once `stop` is true, or if the device cannot be started, it returns what it has, marked as
/// incomplete.
Results run_suite(const std::vector<FoundTest>& tests, const RunOptions& options,
                  const SuiteRun& run, const std::atomic<bool>& stop);

}  // namespace tosaref
