#include "cli/tosaref/device_flags.h"

#include "conformance/runner/trivial_test.h"
#include "core/text.h"
#include "harness/adapter_pool.h"
#include "platform/this_process.h"

namespace tosaref::cli {

namespace {

bool is_our_target(const std::string& name) {
  return name == "iree" || name == "mlir" || name == "vulkan" || name == "arm";
}

}  // namespace

FlagGroup tested_flags(std::vector<Flag> own) {
  own.insert(
      own.begin(),
      {{"sut", "COMMAND", "The system under test, with {desc} and {output_dir}"},
       {"target", "NAME", "Or a real implementation: iree, mlir, vulkan, arm, or your adapter.py"},
       {"target_flags", "FLAGS", "More flags for its compiler, such as '--a --b'",
        /*takes_flags=*/true},
       {"timeout", "SECONDS", "For each run (default 60)"}});
  return {"System under test", std::move(own)};
}

Patience patience_from(const Flags& flags) {
  return {static_cast<double>(flags.number("timeout", 60, 1, INT64_MAX)), platform::interruption()};
}

void require_working(const Device& device, const Flags& flags) {
  static constexpr Rule device_works{
      Verdict::not_run, "device.works",
      "a command and flags with which it runs an ADD or an IDENTITY"};
  const Patience patience = patience_from(flags);
  const TemporaryFolder work;
  const TestResult result =
      *try_trivial_tests({.device = device, .timeout_seconds = patience.seconds}, work.path,
                         patience.stop)
           .result;
  if (result.has_failed() && !result.shows_a_run())
    fail(device_works, "on a trivial graph, {}", result.message);
}

Device device_from(const Flags& flags) {
  if (flags.has("target_flags") && !flags.has("target"))
    fail(flags_valid, "--target_flags without --target");
  if (flags.has("sut") && flags.has("target")) fail(flags_valid, "both --sut and --target");
  if (flags.has("target")) {
    const std::string target = flags.text("target");
    if (!is_our_target(target) && !target.ends_with(".py"))
      flags.refuse("target", "iree, mlir, vulkan, arm, or the .py file of an adapter");
    if (!is_our_target(target)) concerning_file(target, [&] { map_file(target); });
    Device device = Device::of_target(target, flags.text("target_flags"), patience_from(flags));
    if (flags.has("target_flags")) require_working(device, flags);
    return device;
  }
  const std::string command = flags.text("sut");
  for (const char* placeholder : {"{desc}", "{output_dir}"}) {
    if (flags.has("sut") && command.find(placeholder) == std::string::npos)
      flags.refuse("sut", "a command with both {desc} and {output_dir} in it");
  }
  return Device::of_command(command);
}

Path known_failures_from(const Flags& flags) {
  const std::string name = flags.text("known_failures");
  const bool is_shipped = is_our_target(name) && !std::filesystem::is_regular_file(name);
  return is_shipped ? targets_folder() / "known_failures" / (name + ".json") : Path(name);
}

std::string repeated_flags(const Flags& flags, std::initializer_list<const char*> others) {
  std::vector<const char*> names{"sut", "target", "target_flags", "timeout"};
  names.insert(names.end(), others);
  std::string text;
  for (const char* name : names) {
    const std::string value = flags.text(name);
    if (flags.has(name))
      text +=
          fmt::format(" --{}{}{}", name, value.starts_with("--") ? '=' : ' ', shell_word(value));
  }
  return text;
}

}  // namespace tosaref::cli
