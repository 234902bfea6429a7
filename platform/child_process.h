#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tosaref::platform {

/// A process in a group of its own, with all its output going into one pipe.
class ChildProcess {
 public:
  /// The first word is the program's path. Throws a std::system_error if it cannot start. With
  /// `converses`, its standard input is a socket that carries text both ways.
  explicit ChildProcess(std::vector<std::string> words, bool converses = false);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills the whole group.
  ~ChildProcess();

  /// Sends the group SIGTERM.
  void ask_to_end() const;

  /// Waits at most so long for output, and appends it. Returns whether there was any.
  bool read_into(std::string& text, int milliseconds) const;

  /// If it has ended, the text is lost.
  void tell(std::string_view text) const;
  /// Like read_into(), for what it says in return.
  bool hear_into(std::string& text, int milliseconds) const;

  struct Ending {
    bool has_exited;  ///< as opposed to being ended by a signal
    int number;       ///< the exit code, or the signal
  };
  /// Empty while it runs.
  [[nodiscard]] std::optional<Ending> ending() const;
  /// Whether it has ended, and so has all that it has started. ending() says nothing after this.
  [[nodiscard]] bool has_group_ended();

 private:
  int id_ = 0;
  int output_ = -1;
  int socket_ = -1;
  bool is_reaped_ = false;
};

/// Such as "Segmentation fault". Empty for a number that is no standard signal's.
std::string signal_name(int number);

}  // namespace tosaref::platform
