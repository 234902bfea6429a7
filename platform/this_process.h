#pragma once

#include <atomic>
#include <filesystem>

namespace tosaref::platform {

/// From the first call on, SIGINT, SIGTERM and SIGHUP set this flag, so that the work can end
/// tidily. A second signal ends the process as usual.
const std::atomic<bool>& interruption();

/// A write past the limit on file sizes then fails, in place of ending the process. That leaves
/// time to remove unfinished files.
void survive_file_size_limit();

bool is_standard_error_a_terminal();

std::filesystem::path program_path();

}  // namespace tosaref::platform
