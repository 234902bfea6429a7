// What the process of a command and that of an adapter have in common.
#pragma once

#include "platform/child_process.h"

namespace tosaref {

/// Appends the child's new output to `text`, and keeps only its end. Returns whether there was any.
bool keep_end_of_output(const platform::ChildProcess& child, std::string& text, int milliseconds);

/// Sends its group SIGTERM and waits a little, so that it can release its hardware before SIGKILL.
void end_gently(platform::ChildProcess& child, std::string& output);

}  // namespace tosaref
