#pragma once

// What the libFuzzer targets share.

#include <cstdlib>

#include "schema/files.h"

namespace tosaref::testing {

[[noreturn]] inline void report_finding(std::string_view text) {
  fmt::print(stderr, "Finding: {}\n", text);
  std::abort();
}

/// As attempt(). An exception that is not ours is a finding, because it explains nothing.
inline std::vector<Diagnostic> refusals_of(const std::function<void()>& work) {
  std::vector<Diagnostic> faults = attempt(work);
  for (const Diagnostic& each : faults) {
    const std::string text = to_string(each);
    if (each.rule == "run.system" || each.rule == "run.memory") report_finding(text);
  }
  return faults;
}

inline Buffer buffer_of(const std::uint8_t* data, std::size_t size) {
  return Buffer::copy_of(std::as_bytes(std::span(data, size)));
}

/// The same file each time.
inline Path file_with(const Buffer& contents) {
  static const TemporaryFolder folder;
  write_file(folder.path / "input", contents.bytes());
  return folder.path / "input";
}

}  // namespace tosaref::testing
