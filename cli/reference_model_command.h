#pragma once

#include "cli/flags.h"

namespace tosaref::cli {

/// The program tosa_reference_model.
int reference_model_command(const Words& words);

}  // namespace tosaref::cli
