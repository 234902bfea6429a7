#include "platform/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "platform/system_call.h"

#ifdef __APPLE__
#include <crt_externs.h>
#endif

namespace tosaref::platform {
namespace {

// Threads start children at the same time, and no child may inherit the streams of another.
// On Linux a stream is marked so as it is made. On macOS the child is, as it is started.
#ifdef __APPLE__
constexpr int private_socket = 0;
constexpr int without_inherited_streams = POSIX_SPAWN_CLOEXEC_DEFAULT;
int make_private_pipe(int* ends) { return pipe(ends); }
char** environment() { return *_NSGetEnviron(); }
#else
constexpr int private_socket = SOCK_CLOEXEC;
constexpr int without_inherited_streams = 0;
int make_private_pipe(int* ends) { return pipe2(ends, O_CLOEXEC); }
char** environment() { return environ; }
#endif

bool append_from(int stream, std::string& text, int milliseconds) {
  pollfd waiting{.fd = stream, .events = POLLIN};
  if (poll(&waiting, 1, milliseconds) <= 0) return false;
  std::array<char, 65536> block;
  const ssize_t count = read(stream, block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  return count > 0;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> words, bool converses) {
  std::array sockets{-1, -1};
  if (converses)
    require_success(socketpair(AF_UNIX, SOCK_STREAM | private_socket, 0, sockets.data()) == 0,
                    "socketpair");
  socket_ = sockets[0];
  std::array<int, 2> ends{};
  require_success(make_private_pipe(ends.data()) == 0, "pipe");
  output_ = ends[0];

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  converses ? posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO)
            : posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | without_inherited_streams);

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const int error =
      posix_spawn(&id_, arguments[0], &actions, &attributes, arguments.data(), environment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  close(sockets[1]);
  if (error == 0) return;
  close(output_);
  close(socket_);
  throw std::system_error(error, std::generic_category(), words[0]);
}

ChildProcess::~ChildProcess() {
  // The id cannot pass to a stranger while the child is unreaped, or its group has a member.
  if (!is_reaped_ || !has_group_ended()) kill(-id_, SIGKILL);
  if (!is_reaped_) waitpid(id_, nullptr, 0);
  close(output_);
  close(socket_);
}

void ChildProcess::ask_to_end() const { kill(-id_, SIGTERM); }

bool ChildProcess::read_into(std::string& text, int milliseconds) const {
  return append_from(output_, text, milliseconds);
}

void ChildProcess::tell(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t count = send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

bool ChildProcess::hear_into(std::string& text, int milliseconds) const {
  return append_from(socket_, text, milliseconds);
}

std::optional<ChildProcess::Ending> ChildProcess::ending() const {
  siginfo_t info{};
  waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
  // macOS reports a child that is only stopped too.
  if (info.si_pid == 0 || info.si_code == CLD_STOPPED) return std::nullopt;
  return Ending{info.si_code == CLD_EXITED, info.si_status};
}

bool ChildProcess::has_group_ended() {
  is_reaped_ = is_reaped_ || waitpid(id_, nullptr, WNOHANG) != 0;
  return is_reaped_ && kill(-id_, 0) != 0;
}

std::string signal_name(int number) {
  constexpr int last_standard_signal = 31;
  return number > 0 && number <= last_standard_signal ? strsignal(number) : "";
}

}  // namespace tosaref::platform
