#include "cli/model_flags.h"

#include <fmt/format.h>

#include <limits>

#include "reference_model/plugin.h"

namespace tosaref::cli {
namespace {

Features features_from(const Flags& flags, const std::string& name, Features legal) {
  Features features;
  for (const std::string& item : flags.list(name)) {
    const std::optional<Features> feature = parse_feature(item);
    if (item == "none" && legal == all_extensions) continue;
    if (!feature || (*feature & legal).empty()) {
      flags.refuse(name, fmt::format("a list of {}", fmt::join(names_of(legal), ", ")));
    }
    features = features | *feature;
  }
  return features;
}

}  // namespace

Features offered_from(const Flags& flags) {
  if (!flags.has("profile") && !flags.has("extension")) return all_features;
  const Features profiles =
      flags.has("profile") ? features_from(flags, "profile", any_profile) : any_profile;
  if (profiles.empty()) flags.refuse("profile", "PRO-INT, PRO-FP or both");
  return profiles | features_from(flags, "extension", all_extensions);
}

FlagGroup device_flags() {
  return {
      "Device",
      {{"tosa_level", "LEVEL", "EIGHTK (the default) or NONE"},
       {"profile", "LIST",
        "Allow only PRO-INT, PRO-FP or both, and no extension but those of --extension"},
       {"extension", "LIST", "Allow only these extensions, such as EXT-INT16,EXT-DYNAMIC; or none"},
       {"custom_op_lib_path", "FILE", "A plug-in that implements CUSTOM operators"}}};
}

FlagGroup engine_flags() {
  return {
      "Engine",
      {{"engine", "NAME",
        "fast (the default), reference (plain loops only) or check (both, compared)"},
       {"threads", "N", "The default, 0, is one for each core"},
       {"instruction_set", "NAME", "portable, avx2 or avx512; the default is the best one here"}}};
}

FlagGroup limit_flags() {
  return {"Limit",
          {{"max_tensor_size", "SIZE", "Refuse a larger tensor (default 8G)"},
           {"max_memory", "SIZE", "Refuse a run that needs more (default 16G)"},
           {"max_nesting", "N", "Refuse deeper control flow or JSON (default 256)"},
           {"max_iterations", "N", "Stop a longer WHILE_LOOP (default 0, no limit)"}}};
}

Options options_from(const Flags& flags) {
  constexpr Index unbounded = std::numeric_limits<Index>::max();
  Options options;
  options.level =
      flags.choice("tosa_level", {level_8k.name, level_none.name}) == 0 ? level_8k : level_none;
  options.offered = offered_from(flags);
  options.engine = static_cast<Engine>(flags.choice("engine", {"fast", "reference", "check"}));
  options.threads = static_cast<int>(flags.number("threads", 0, 0, 1024));
  std::vector<std::string_view> sets(instruction_sets.size());
  std::ranges::transform(instruction_sets, sets.begin(), [](auto set) { return to_string(set); });
  if (flags.has("instruction_set"))
    options.instruction_set = instruction_sets[flags.choice("instruction_set", sets)];

  Limits& limits = options.limits;
  limits.tensor_bytes = flags.size("max_tensor_size", limits.tensor_bytes);
  limits.memory_bytes = flags.size("max_memory", limits.memory_bytes);
  limits.nesting = flags.number("max_nesting", limits.nesting, 1, unbounded);
  limits.iterations = flags.number("max_iterations", limits.iterations, 0, unbounded);
  if (const std::string path = flags.text("custom_op_lib_path"); !path.empty()) {
    options.plugin = std::make_shared<Plugin>(Path(path));
  }
  return options;
}

}  // namespace tosaref::cli
