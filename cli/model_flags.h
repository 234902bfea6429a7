#pragma once

// The flags that every command that loads a model shares.

#include "cli/flags.h"
#include "reference_model/option_names.h"

namespace tosaref::cli {

FlagGroup device_flags();
FlagGroup engine_flags();
FlagGroup limit_flags();

/// A list of operators' names, in capitals.
std::vector<std::string> operators_from(const Flags& flags, std::string_view name);

/// --sut, which may be absent.
std::string device_command_from(const Flags& flags);

}  // namespace tosaref::cli
