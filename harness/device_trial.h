// Runs a graph that is in memory on a device.
#pragma once

#include "harness/device.h"
#include "harness/test_folder.h"
#include "verif/trial.h"

namespace tosaref {

/// A test whose outputs are the trial's results, variables too, and whose shapes are static. A
/// compiler can take no other.
TestCase plain_test(const Trial& trial);

struct DeviceAnswer {
  DeviceJob job;
  DeviceOutcome outcome;
  /// If it has run: either its outputs, or why they are of no use.
  std::vector<Tensor> results;
  std::vector<Diagnostic> faults;
};

/// The test must be valid, with static shapes. `folder` is emptied, and then gets all the files.
DeviceAnswer run_on(const Device& device, const TestCase& test, const Path& folder,
                    Patience patience, const GraphForm& form = {});

/// Copies what repeats a target's job without tosaref, and adds the right results and its own.
void keep_repeatable(const DeviceJob& job, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& found, const Path& folder);

}  // namespace tosaref
