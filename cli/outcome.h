#pragma once

#include <vector>

#include "cli/flags.h"
#include "core/diagnostic.h"

namespace tosaref::cli {

/// From a command that could show neither yes nor no.
inline constexpr int undecided_exit_code = 4;

/// The body of main().
int run_program(int (*command)(const Words& words), int argc, char** argv);

void warn(const std::vector<Diagnostic>& warnings);

/// Prints the diagnostics to standard error, and returns the exit code.
int conclude(const std::vector<Diagnostic>& diagnostics);

}  // namespace tosaref::cli
