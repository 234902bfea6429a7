#include "harness/device_command.h"

#include <algorithm>
#include <system_error>

#include "core/stopwatch.h"
#include "core/text.h"
#include "harness/device_process.h"
#include "platform/threads.h"

namespace tosaref {
namespace {

using platform::ChildProcess;

/// The placeholders become the shell's own parameters, quoted to suit the quotes around them, so a
/// path is never part of the script's text.
std::string script_of(std::string_view command) {
  std::string script;
  char open_quote = 0;
  while (!command.empty()) {
    const bool is_descriptor = command.starts_with("{desc}");
    if (is_descriptor || command.starts_with("{output_dir}")) {
      // This form is one word both inside and outside double quotes, so also within "$(...)".
      script += fmt::format(R"({0}${{{1}+"${1}"}}{0})", open_quote == '\'' ? "'" : "",
                            is_descriptor ? 1 : 2);
      command.remove_prefix(command.find('}') + 1);
      continue;
    }
    const char letter = command.front();
    if (letter == open_quote || (open_quote == 0 && (letter == '\'' || letter == '"'))) {
      open_quote = open_quote == 0 ? letter : '\0';
    }
    const std::string_view taken = command.substr(0, letter == '\\' && open_quote != '\'' ? 2 : 1);
    script += taken;
    command.remove_prefix(taken.size());
  }
  return script;
}

DeviceOutcome::Kind meaning_of(int exit_code) {
  switch (exit_code) {
    case 0: return DeviceOutcome::ran;
    case static_cast<int>(Verdict::error): return DeviceOutcome::refused;
    case 77: return DeviceOutcome::unsupported;
    // The shell's, for a command that it cannot start.
    case 126:
    case 127: return DeviceOutcome::not_started;
    default: return DeviceOutcome::error;
  }
}

DeviceOutcome described(const ChildProcess::Ending& ending, const std::string& output) {
  // A shell reports the signal that ended its command as 128 more.
  const int signal = ending.has_exited ? ending.number - 128 : ending.number;
  if (const std::string name = platform::signal_name(signal); !name.empty())
    return {DeviceOutcome::crash, fmt::format("crashed with signal {} ({})", signal, name), output};
  if (ending.has_exited)
    return {meaning_of(ending.number), fmt::format("exited with {}", ending.number), output};
  return {DeviceOutcome::crash, fmt::format("crashed with signal {}", signal), output};
}

}  // namespace

DeviceOutcome run_command(std::string_view command, const DeviceJob& job, Patience patience) {
  ChildProcess child({"/bin/sh", "-c", script_of(command), "sh",
                      std::filesystem::absolute(job.descriptor),
                      std::filesystem::absolute(job.output_dir)});
  std::string output;
  for (const Stopwatch watch; !patience.stop && watch.seconds() < patience.seconds;) {
    const bool is_talking = keep_end_of_output(child, output, 20);
    if (const auto ending = child.ending()) {
      keep_end_of_output(child, output, 0);
      return described(*ending, output);
    }
    // A closed pipe is always ready, so without a sleep this would spin.
    if (!is_talking) platform::sleep_for(std::min(watch.seconds() / 50, 0.02));
  }
  end_gently(child, output);
  return {DeviceOutcome::timeout, fmt::format("did not finish within {} s", patience.seconds),
          output};
}

}  // namespace tosaref
