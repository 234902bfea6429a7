#include "harness/device_process.h"

#include <algorithm>

#include "core/stopwatch.h"
#include "platform/threads.h"

namespace tosaref {

bool keep_end_of_output(const platform::ChildProcess& child, std::string& text, int milliseconds) {
  constexpr std::size_t kept_output = 1500;
  const bool has_more = child.read_into(text, milliseconds);
  text.erase(0, text.size() - std::min(text.size(), kept_output));
  return has_more;
}

void end_gently(platform::ChildProcess& child, std::string& output) {
  constexpr double grace_seconds = 3;
  child.ask_to_end();
  for (const Stopwatch grace; !child.has_group_ended() && grace.seconds() < grace_seconds;) {
    if (!keep_end_of_output(child, output, 0)) platform::sleep_for(0.005);
  }
  keep_end_of_output(child, output, 0);
}

}  // namespace tosaref
