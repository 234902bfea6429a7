#pragma once

#include "debug/walk.h"
#include "harness/device.h"

namespace tosaref {

/// Runs the graph on a device with each tensor of the main region as an output, and leaves those in
/// a new or empty folder, where diff() finds them. Throws a Failure if the device gives none.
void dump_from(const Device& device, const Subject& subject, const Path& folder, Patience patience);

}  // namespace tosaref
