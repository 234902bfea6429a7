// Runs a device's command.
#pragma once

#include "harness/device.h"
#include "platform/child_process.h"

namespace tosaref {

/// Runs `command` in /bin/sh. {desc} and {output_dir} stand for those paths, which stay single
/// words whatever they hold. Whatever it has started is killed when it ends.
DeviceOutcome run_command(std::string_view command, const DeviceJob& job, Patience patience);

/// Appends the child's new output to `text`, and keeps only its end. Returns whether there was any.
bool keep_end_of_output(const platform::ChildProcess& child, std::string& text, int milliseconds);

/// Sends its group SIGTERM and waits a little, so that it can release its hardware before SIGKILL.
void end_gently(platform::ChildProcess& child, std::string& output);

/// The text as one word of a shell command.
std::string shell_word(std::string_view text);

}  // namespace tosaref
