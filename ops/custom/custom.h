#pragma once

// The rules on plug-ins, which the code that loads and calls one reports too.

#include "core/diagnostic.h"

namespace tosaref {

inline constexpr Rule plugin_loaded{
    Verdict::not_run, "plugin_loaded",
    "a plug-in that has the operator, given with --custom_op_lib_path"};

inline constexpr Rule plugin_accepts_arguments{Verdict::error, "plugin_accepts_arguments",
                                               "arguments that the custom operator accepts"};
inline constexpr Rule plugin_accepts_values{Verdict::unpredictable, "plugin_accepts_values",
                                            "values for which the custom operator is defined"};

}  // namespace tosaref
