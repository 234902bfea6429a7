#pragma once

// The flags that every command that loads a model shares.

#include "cli/flags.h"
#include "reference_model/option_names.h"

namespace tosaref::cli {

FlagGroup device_flags();
FlagGroup engine_flags();
FlagGroup limit_flags();

}  // namespace tosaref::cli
