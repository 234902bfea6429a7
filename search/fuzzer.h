// Tries random graphs on a device, and reduces each distinct failure.
#pragma once

#include "conformance/report/results.h"
#include "core/selection.h"
#include "debug/reduce/bug_report.h"

namespace tosaref {

struct FuzzRun {
  Examiner::Settings examiner;
  Options model;
  Selection selection;
  std::uint64_t seed = 1;
  /// It ends at whichever comes first. The graphs of a run that it resumes count, and their time
  /// does not.
  Index count = 0;
  double seconds = 0;
  Index shrink_runs = 0;
  Index jobs = 0;
  Path report_dir;
  bool resumes = false;
  RuleText rule_of;
  /// With a descriptor's path after it, the command that runs one test again.
  std::string repeat_command;
  /// Called for each graph, one call at a time. `is_new` marks the first failure of its fault.
  std::function<void(const TestResult& result, bool is_new)> on_progress;
};

struct FuzzSummary {
  Results results;
  Path set_aside;  ///< where an earlier run's reports have moved to
  /// Of the threads, in this run: in the device, and in all.
  double device_seconds = 0;
  double seconds = 0;
};

/// A graph depends only on the seed, its number and the selection.
FuzzSummary fuzz(const FuzzRun& run);

}  // namespace tosaref
