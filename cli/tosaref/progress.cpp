#include "cli/tosaref/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "core/diagnostic.h"
#include "platform/this_process.h"

namespace tosaref::cli {
namespace {

constexpr Rule not_interrupted{Verdict::not_run, "run.interrupted",
                               "time to finish; nothing has been saved"};

}  // namespace

Progress::Progress() : is_terminal_(platform::is_standard_error_a_terminal()) {}

void Progress::advance(Index total, Index failures, double seconds) {
  const std::lock_guard lock(mutex_);
  ++done_;
  if (!is_terminal_ || (is_drawn_ && since_drawn_.seconds() < 0.1)) return;
  constexpr Index width = 30;
  const double spent = since_start_.seconds();
  const double share =
      std::clamp(std::max(total > 0 ? static_cast<double>(done_) / static_cast<double>(total) : 0,
                          seconds > 0 ? spent / seconds : 0),
                 1e-9, 1.0);
  fmt::print(stderr, "\r[{:{}}] {}{}{}, {:.0f} s left\x1b[K",
             std::string(static_cast<std::size_t>(width * share), '#'), width, done_,
             total > 0 ? fmt::format("/{}", total) : "",
             failures > 0 ? fmt::format(", {} failed", failures) : "", spent / share - spent);
  is_drawn_ = true;
  since_drawn_.restart();
}

void Progress::print(std::string_view text) {
  const std::lock_guard lock(mutex_);
  erase();
  fmt::print("{}", text);
  std::fflush(stdout);
}

void Progress::erase() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
  is_drawn_ = false;
}

void stop_if_interrupted() {
  if (platform::interruption()) fail(not_interrupted, "a signal to stop");
}

}  // namespace tosaref::cli
