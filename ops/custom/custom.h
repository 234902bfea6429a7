#pragma once

// The rules through which a plug-in's answers are reported.

#include "core/diagnostic.h"

namespace tosaref {

inline constexpr Rule plugin_accepts_arguments{Verdict::error, "plugin_accepts_arguments",
                                               "arguments that the custom operator accepts"};
inline constexpr Rule plugin_accepts_values{Verdict::unpredictable, "plugin_accepts_values",
                                            "values for which the custom operator is defined"};

}  // namespace tosaref
