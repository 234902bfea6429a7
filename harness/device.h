// A system under test: a command, or a target with its adapter.
#pragma once

#include <atomic>
#include <memory>

#include "core/features.h"
#include "core/level.h"
#include "schema/json.h"

namespace tosaref {

struct DeviceJob {
  Path descriptor;
  Path output_dir;
  /// Where an adapter leaves the files and the commands that repeat the job.
  Path repeat_dir;
  /// What a target's verifier is told that the device offers.
  Features needs;
  Level level;
};

struct Patience {
  double seconds;
  const std::atomic<bool>& stop;
};

struct DeviceOutcome {
  enum Kind {
    ran,
    refused,
    unsupported,
    error,
    crash,
    compiler_error,
    compiler_crash,
    timeout,  ///< or it has been stopped
    not_started,
    adapter_fault,
  };

  Kind kind = ran;
  std::string ending;  ///< such as "exited with 3"
  std::string output;  ///< some of what it printed
  /// From an adapter: a line of that, which is the same wherever one fault shows.
  std::string gist;
};

/// A test for LLVM's lit.
struct LitTest {
  std::vector<std::string> commands;  ///< empty if the device has no such form
  std::string text;
};

class AdapterPool;

/// Copies share their adapters, and any number of threads may use one.
class Device {
 public:
  /// None: tosaref itself is under test.
  Device() = default;
  /// For /bin/sh, with {desc} and {output_dir}.
  static Device of_command(std::string command);
  /// One of our adapters, or a Python file. Throws a Failure if it cannot start.
  static Device of_target(const std::string& target, const std::string& flags, Patience patience);

  [[nodiscard]] bool is_none() const { return name_.empty(); }
  [[nodiscard]] bool is_target() const { return adapters_ != nullptr; }
  /// The command, or the target with its flags and its tools' versions.
  [[nodiscard]] std::string name() const { return is_none() ? "tosaref" : name_; }

  [[nodiscard]] DeviceOutcome run(const DeviceJob& job, Patience patience) const;
  [[nodiscard]] LitTest lit_test(const DeviceJob& job, const Json& evidence,
                                 Patience patience) const;

 private:
  std::string name_;
  std::shared_ptr<AdapterPool> adapters_;
};

}  // namespace tosaref
