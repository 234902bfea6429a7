// Flags that several commands have, with their defaults.
#pragma once

#include "cli/flags.h"

namespace tosaref::cli {

/// `what` is what another seed gives.
Flag seed_flag(std::string_view what);
std::uint64_t seed_from(const Flags& flags);

/// `what` is what runs in parallel, such as "Tests".
Flag jobs_flag(std::string_view what);
Index jobs_from(const Flags& flags);

Flag shrink_flag();
Index shrink_runs_from(const Flags& flags);

}  // namespace tosaref::cli
