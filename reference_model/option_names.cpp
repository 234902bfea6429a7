#include "reference_model/option_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "reference_model/plan/datapath_entries.h"
#include "reference_model/run/plugin.h"
#include "schema/datapath/datapath_file.h"

namespace tosaref {
namespace {

constexpr Rule option_exists{Verdict::not_run, "options.name", "the name of an option"};

constexpr std::array option_names{
    "tosa_level",   "tosa_version", "profile",        "extension",       "custom_op_lib_path",
    "precise_mode", "engine",       "threads",        "instruction_set", "max_tensor_size",
    "max_memory",   "max_nesting",  "max_iterations", "function",        "datapath"};

Features features_from(const Settings& settings, std::string_view name, Features legal) {
  Features features;
  for (const std::string& item : settings.list(name)) {
    const std::optional<Features> feature = parse_feature(item);
    if (item == "none" && legal == all_extensions) continue;
    if (!feature || (*feature & legal).empty()) {
      settings.refuse(name, fmt::format("a list of {}", fmt::join(names_of(legal), ", ")));
    }
    features = features | *feature;
  }
  return features;
}

bool is_version_1_0(const Settings& settings) {
  return settings.choice("tosa_version", {"1.0", "1.0.2", "1.1", "1.1.0-draft"}, 2) < 2;
}

InstructionSet instruction_set_from(const Settings& settings) {
  std::vector<std::string_view> names(instruction_sets.size());
  std::ranges::transform(instruction_sets, names.begin(), [](auto set) { return to_string(set); });
  return instruction_sets[settings.choice("instruction_set", names)];
}

}  // namespace

Features offered_from(const Settings& settings) {
  const Features version = is_version_1_0(settings) ? Features{} : draft;
  if (!settings.has("profile") && !settings.has("extension"))
    return all_features.without(draft) | version;
  const Features profiles =
      settings.has("profile") ? features_from(settings, "profile", any_profile) : any_profile;
  if (profiles.empty()) settings.refuse("profile", "PRO-INT, PRO-FP or both");
  return version | profiles | features_from(settings, "extension", all_extensions);
}

Options options_from(const Settings& settings) {
  constexpr Index unbounded = std::numeric_limits<Index>::max();
  Options options;
  options.level =
      settings.choice("tosa_level", {level_8k.name, level_none.name}) == 0 ? level_8k : level_none;
  options.offered = offered_from(settings);
  options.has_draft_tolerances = settings.has("tosa_version") && options.allows_draft();
  options.function = settings.text("function");
  options.precise = settings.is_on("precise_mode");
  if (settings.has("datapath")) {
    if (options.precise)
      settings.refuse("datapath", "none in precise mode, which computes in fp64");
    options.datapath = std::make_shared<const Datapath>(read_datapath(settings.text("datapath")));
    concerning_file(options.datapath->name, [&] { require_entries_possible(*options.datapath); });
  }
  options.engine = static_cast<Engine>(settings.choice("engine", {"fast", "reference", "check"}));
  options.threads = static_cast<int>(settings.number("threads", 0, 0, 1024));
  if (settings.has("instruction_set")) options.instruction_set = instruction_set_from(settings);

  Limits& limits = options.limits;
  limits.tensor_bytes = settings.size("max_tensor_size", limits.tensor_bytes);
  limits.memory_bytes = settings.size("max_memory", limits.memory_bytes);
  limits.nesting = settings.number("max_nesting", limits.nesting, 1, unbounded);
  limits.iterations = settings.number("max_iterations", limits.iterations, 0, unbounded);

  if (const std::string path = settings.text("custom_op_lib_path"); !path.empty()) {
    options.plugin = std::make_shared<Plugin>(Path(path));
  }
  return options;
}

void require_option_name(std::string_view name) {
  if (std::ranges::find(option_names, name) != option_names.end()) return;
  fail(option_exists, "{}; the options are {}", quote(name),
       fmt::to_string(fmt::join(option_names, ", ")));
}

}  // namespace tosaref
