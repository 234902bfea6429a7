#include "conformance/runner/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "core/stopwatch.h"
#include "core/text.h"

namespace tosaref {
namespace {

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

/// A process in a group of its own, with all its output going into one pipe.
class Child {
 public:
  explicit Child(std::vector<std::string> words) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "pipe");
    output_ = ends[0];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    const int error =
        posix_spawn(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return;
    close(output_);
    throw std::system_error(error, std::generic_category(), words[0]);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // The child is reaped only after the kill, so that its id cannot have passed to a stranger.
  ~Child() {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    close(output_);
  }

  void ask_to_end() const { kill(-id_, SIGTERM); }

  /// Waits a little for output, and keeps the end of it. Returns whether there was any.
  bool read_into(std::string& text, int milliseconds) const {
    pollfd waiting{.fd = output_, .events = POLLIN};
    if (poll(&waiting, 1, milliseconds) <= 0) return false;
    std::array<char, 65536> block;
    const ssize_t count = read(output_, block.data(), block.size());
    if (count <= 0) return false;
    text.append(block.data(), count);
    text.erase(0, text.size() - std::min(text.size(), kept_output));
    return true;
  }

  [[nodiscard]] std::optional<siginfo_t> ending() const {
    siginfo_t info{};
    waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid == 0 ? std::nullopt : std::optional(info);
  }

 private:
  pid_t id_ = 0;
  int output_ = -1;
};

void describe(const siginfo_t& ending, ProcessOutcome& outcome) {
  // A shell reports the signal that ended its command as 128 more.
  const bool has_exited = ending.si_code == CLD_EXITED;
  const int signal = has_exited ? ending.si_status - 128 : ending.si_status;
  if (signal > 0 && signal <= SIGSYS) {
    outcome.ending = fmt::format("crashed with signal {} ({})", signal, strsignal(signal));
  } else if (has_exited) {
    outcome.exit_code = ending.si_status;
    outcome.ending = fmt::format("exited with {}", ending.si_status);
  } else {
    outcome.ending = fmt::format("crashed with signal {}", signal);
  }
}

}  // namespace

ProcessOutcome run_device(std::string_view command, const Path& descriptor, const Path& output_dir,
                          double seconds, const std::atomic<bool>& stop) {
  const Child child({"/bin/sh", "-c", script_of(command), "sh",
                     std::filesystem::absolute(descriptor), std::filesystem::absolute(output_dir)});
  const Stopwatch watch;
  ProcessOutcome outcome{.ending = fmt::format("did not finish within {} s", seconds)};
  while (!stop && watch.seconds() < seconds) {
    const bool is_talking = child.read_into(outcome.last_output, 20);
    if (const std::optional<siginfo_t> ending = child.ending()) {
      child.read_into(outcome.last_output, 0);
      describe(*ending, outcome);
      break;
    }
    // Once the pipe is closed it no longer makes us wait.
    if (!is_talking)
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(watch.seconds() / 50, 0.02)));
  }

  // A wrapper may have a board to release.
  if (!child.ending()) child.ask_to_end();
  for (const Stopwatch grace; !child.ending() && grace.seconds() < grace_seconds;) {
    if (!child.read_into(outcome.last_output, 0))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return outcome;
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
