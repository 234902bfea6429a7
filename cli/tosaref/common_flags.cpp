#include "cli/tosaref/common_flags.h"

namespace tosaref::cli {

Flag seed_flag(std::string_view what) {
  return {"seed", "N", fmt::format("Another gives {} (default 1)", what)};
}

std::uint64_t seed_from(const Flags& flags) { return flags.number("seed", 1, 0, INT64_MAX); }

Flag jobs_flag(std::string_view what) {
  return {"j,jobs", "N", fmt::format("{} at a time; the default, 0, is one for each core", what)};
}

Index jobs_from(const Flags& flags) { return flags.number("jobs", 0, 0, 1024); }

Flag shrink_flag() {
  return {
      "shrink_runs", "N",
      "Runs of the device for simpler shapes, attributes and values (default 200); 0 keeps them"};
}

Index shrink_runs_from(const Flags& flags) {
  return flags.number("shrink_runs", 200, 0, INT32_MAX);
}

}  // namespace tosaref::cli
