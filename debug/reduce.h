#pragma once

// Shrinks a graph on which a device fails.

#include <atomic>

#include "debug/recording.h"
#include "harness/test_folder.h"

namespace tosaref {

struct ReduceOptions {
  std::string device;  ///< a command, with {desc} and {output_dir}
  double timeout_seconds;
  /// Ends the search, with the smallest graph so far.
  const std::atomic<bool>& stop;
  /// Called for the whole graph, and for each smaller one that fails.
  std::function<void(Index operators, const std::string& symptom)> on_failure;
  GraphForm form;  ///< of each test that the device gets
};

struct Reduction {
  /// In run order. Empty if the device does not fail.
  std::vector<Event> operators;
  Index runs = 0;
  bool has_ever_passed = false;
  std::string last_output;  ///< the end of what the device printed on the smallest test
};

/// Writes into `folder` a test on which the device fails as it does on the whole, and of which no
/// single operator can go.
Reduction reduce(const Subject& subject, const ReduceOptions& options, const Path& folder);

}  // namespace tosaref
