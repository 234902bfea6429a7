#pragma once

#include <string>
#include <vector>

#include "core/diagnostic.h"

namespace tosaref {

/// The verdict and the diagnostics as JSON. docs/formats.md describes it.
std::string report_json(const std::vector<Diagnostic>& diagnostics);

}  // namespace tosaref
