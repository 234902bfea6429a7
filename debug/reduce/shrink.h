#pragma once

#include "debug/reduce/reduce.h"

namespace tosaref {

/// Makes the shapes, ranks, attributes and values of a test simpler, for as long as the device
/// fails in the same way. It runs the device at most `most_runs` times.
Failing shrink(Failing failing, Examiner& examiner, Index most_runs);

}  // namespace tosaref
