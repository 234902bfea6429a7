// The processes that run a target's adapter. targets/tosaref_targets/_serve.py is their other end.
#pragma once

#include <mutex>

#include "harness/device.h"
#include "platform/child_process.h"

namespace tosaref {

/// Where the known failures are, and the adapters unless pip has installed them.
Path targets_folder();

/// There is a process for each request that runs at one time, and it stays for the next.
class AdapterPool {
 public:
  /// Starts the first. Throws a Failure if it cannot, as when a tool is missing.
  AdapterPool(std::string target, std::string flags, Patience patience);
  AdapterPool(const AdapterPool&) = delete;
  AdapterPool& operator=(const AdapterPool&) = delete;
  ~AdapterPool();

  /// If the process dies or runs out of time, the reply's outcome says so.
  Json ask(const Json& request, Patience patience);

  std::string versions;  ///< of the tools, in words

 private:
  using Process = std::unique_ptr<platform::ChildProcess>;

  /// Returns its first message.
  Json start(Process& process, Patience patience) const;

  std::string target_;
  std::string flags_;
  std::vector<Process> idle_;
  std::mutex mutex_;
};

}  // namespace tosaref
