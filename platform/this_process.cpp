#include "platform/this_process.h"

#include <unistd.h>

#include <csignal>
#include <string>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace tosaref::platform {

const std::atomic<bool>& interruption() {
  static std::atomic<bool> is_interrupted = false;
  [[maybe_unused]] static const bool is_installed = [] {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { is_interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // What nohup ignores stays ignored.
      struct sigaction before {};
      sigaction(signal, nullptr, &before);
      if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
    }
    return true;
  }();
  return is_interrupted;
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) != 0; }

std::filesystem::path program_path() {
#ifdef __APPLE__
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

}  // namespace tosaref::platform
