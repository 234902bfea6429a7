#pragma once

// Runs a device's command.

#include <atomic>
#include <optional>
#include <string>
#include <string_view>

#include "schema/files.h"

namespace tosaref {

/// The exit code by which a device says that it does not support a test.
inline constexpr int unsupported_exit_code = 77;

struct ProcessOutcome {
  std::optional<int> exit_code;  ///< empty if it crashed or was stopped
  std::string ending;            ///< such as "exited with 3"
  std::string last_output;       ///< the end of what it printed
  bool was_stopped = false;
};

/// Runs `command` in /bin/sh. {desc} and {output_dir} stand for those paths, which stay single
/// words whatever they hold. Its process group gets SIGTERM when `seconds` have passed or `stop`
/// becomes true, and SIGKILL a little later. Whatever it has started is killed when it ends.
ProcessOutcome run_device(std::string_view command, const Path& descriptor, const Path& output_dir,
                          double seconds, const std::atomic<bool>& stop);

/// The text as one word of a shell command.
std::string shell_word(std::string_view text);

}  // namespace tosaref
