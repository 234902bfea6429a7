// What `run`, `stats` and `bench` do with a variable that is read before it has a value.
#pragma once

#include "cli/flags.h"
#include "reference_model/run/observer.h"

namespace tosaref::cli {

FlagGroup variable_flags();

/// Warns once of each such variable, from any thread. Empty with --strict_variables.
UnwrittenReadHandler unwritten_read_handler(const Flags& flags);

}  // namespace tosaref::cli
