#pragma once

// The flags that every command that loads a model shares.

#include "cli/flags.h"
#include "reference_model/options.h"

namespace tosaref::cli {

FlagGroup device_flags();
FlagGroup engine_flags();
FlagGroup limit_flags();

/// What --profile and --extension allow.
Features offered_from(const Flags& flags);

/// A group that the command does not have keeps its defaults.
Options options_from(const Flags& flags);

}  // namespace tosaref::cli
