#pragma once

#include "conformance/runner/runner.h"

namespace tosaref {

/// Whether the device runs any of a few graphs of one plain operator. They are written into
/// `folder`.
bool runs_a_trivial_test(const RunOptions& options, const Path& folder,
                         const std::atomic<bool>& stop);

}  // namespace tosaref
