#include "harness/device_command.h"

#include <algorithm>
#include <system_error>

#include "core/stopwatch.h"
#include "core/text.h"
#include "platform/threads.h"

namespace tosaref {
namespace {

using platform::ChildProcess;

constexpr std::size_t kept_output = 1500;
constexpr double grace_seconds = 3;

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

bool keep_end_of_output(const ChildProcess& child, std::string& text, int milliseconds) {
  const bool has_more = child.read_into(text, milliseconds);
  text.erase(0, text.size() - std::min(text.size(), kept_output));
  return has_more;
}

void end_gently(ChildProcess& child, std::string& output) {
  child.ask_to_end();
  for (const Stopwatch grace; !child.has_group_ended() && grace.seconds() < grace_seconds;) {
    if (!keep_end_of_output(child, output, 0)) platform::sleep_for(0.005);
  }
  keep_end_of_output(child, output, 0);
}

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

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./=,:+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace tosaref
