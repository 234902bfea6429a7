#pragma once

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

  /// One more of `total` is done. Work that ends after so many `seconds` needs no total.
  void advance(Index total, Index failures = 0, double seconds = 0);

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

/// Throws a Failure if a signal has asked the process to stop since the first call.
void stop_if_interrupted();

}  // namespace tosaref::cli
