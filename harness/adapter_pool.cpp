#include "harness/adapter_pool.h"

#include <fmt/format.h>

#include "core/stopwatch.h"
#include "harness/device_process.h"
#include "platform/this_process.h"

namespace tosaref {
namespace {

constexpr Rule adapter_starts{
    Verdict::not_run, "target.start",
    "an adapter without errors, whose tools are on the PATH. It runs in python3, or in "
    "the Python that TOSAREF_PYTHON names, which needs numpy: pip install numpy"};

/// A device that is slow to start has this long, even under a shorter --timeout.
constexpr double least_seconds_to_start = 60;

/// The next line that the process says. Without one, the process is ended.
Json next_message(std::unique_ptr<platform::ChildProcess>& process, Patience patience) {
  std::string line;
  std::string output;
  bool has_ended = false;
  for (const Stopwatch watch; !has_ended && !patience.stop && watch.seconds() < patience.seconds;) {
    const bool is_printing = keep_end_of_output(*process, output, 0);
    has_ended = !process->hear_into(line, is_printing ? 0 : 10) && process->ending().has_value();
    if (line.ends_with('\n')) return Json::parse(line);
  }
  end_gently(*process, output);
  process.reset();
  return {{"outcome", has_ended ? "adapter_fault" : "timeout"}, {"output", output}};
}

}  // namespace

Path targets_folder() {
  return platform::program_path().parent_path().parent_path() / "share/tosaref";
}

AdapterPool::AdapterPool(std::string target, std::string flags, Patience patience)
    : target_(std::move(target)), flags_(std::move(flags)) {
  const Json greeting = start(idle_.emplace_back(), patience);
  if (!idle_.back()) {
    std::string said = indented(greeting.value("output", ""), "            | ");
    if (!said.empty()) said.pop_back();
    fail(adapter_starts, "the adapter {} {}\n{}", quote(target_),
         greeting["outcome"] == "timeout" ? "has not started in time" : "does not start", said);
  }
  for (const auto& [tool, version] : greeting.at("versions").items())
    versions +=
        fmt::format("{}{} {}", versions.empty() ? "" : ", ", tool, version.get<std::string>());
}

AdapterPool::~AdapterPool() {
  std::string unused;
  for (const Process& process : idle_) end_gently(*process, unused);
}

Json AdapterPool::start(Process& process, Patience patience) const {
  constexpr const char* launcher =
      "import sys; sys.path[0] = sys.argv[1]\n"
      "from tosaref_targets._serve import main; main(*sys.argv[2:])";
  process = std::make_unique<platform::ChildProcess>(
      std::vector<std::string>{"/bin/sh", "-c", R"(exec "${TOSAREF_PYTHON:-python3}" -B -c "$@")",
                               "sh", launcher, targets_folder(), platform::program_path(), target_,
                               flags_},
      /*converses=*/true);
  return next_message(process, {std::max(patience.seconds, least_seconds_to_start), patience.stop});
}

Json AdapterPool::ask(const Json& request, Patience patience) {
  Process process;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    process = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!process) {
    const Json greeting = start(process, patience);
    if (!process) return {{"outcome", "adapter_fault"}, {"output", greeting["output"]}};
  }
  process->tell(one_line(request) + "\n");
  Json reply = next_message(process, patience);
  const std::lock_guard lock(mutex_);
  if (process) idle_.push_back(std::move(process));
  return reply;
}

}  // namespace tosaref
