#pragma once

// Options by name. The commands' flags and the libraries' options are the same.

#include "core/settings.h"
#include "reference_model/options.h"

namespace tosaref {

/// What is not set keeps its default. Other names are ignored.
Options options_from(const Settings& settings);

/// What `profile`, `extension` and `tosa_version` allow.
Features offered_from(const Settings& settings);

/// Throws a Failure unless options_from() knows the name.
void require_option_name(std::string_view name);

}  // namespace tosaref
