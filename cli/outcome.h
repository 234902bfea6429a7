#pragma once

#include <functional>
#include <vector>

#include "core/diagnostic.h"

namespace tosaref::cli {

/// Runs `work`, and returns what went wrong in it, whatever was thrown.
std::vector<Diagnostic> attempt(const std::function<void()>& work);

/// Prints the diagnostics to standard error, and returns the exit code.
int conclude(const std::vector<Diagnostic>& diagnostics);

}  // namespace tosaref::cli
