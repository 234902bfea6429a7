#pragma once

#include <atomic>
#include <mutex>
#include <string_view>

#include "core/shape.h"
#include "core/stopwatch.h"

namespace tosaref::cli {

/// A bar on standard error, if that is a terminal. Any thread may use it.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  /// One more of `total` is done.
  void advance(Index total, Index failures = 0);

  /// Prints to standard output, clear of the bar.
  void print(std::string_view text);

 private:
  void erase();

  bool is_terminal_;
  bool is_drawn_ = false;
  Index done_ = 0;
  Stopwatch since_start_;
  Stopwatch since_drawn_;
  std::mutex mutex_;
};

/// From the first call on, SIGINT, SIGTERM and SIGHUP set this flag, so that the work can end
/// tidily. A second signal ends the process as usual.
const std::atomic<bool>& interruption();

/// Throws a Failure if that flag is set.
void stop_if_interrupted();

}  // namespace tosaref::cli
