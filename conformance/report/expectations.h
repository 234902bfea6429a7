// What a user brings to a run: the failures that are known, and an earlier run to compare with.
#pragma once

#include <map>

#include "conformance/report/results.h"

namespace tosaref {

/// The reason for each name or pattern. The file's format is "tosaref-known-failures".
using KnownFailures = std::map<std::string, std::string>;

KnownFailures read_known_failures(const Path& path);

/// They change what the reports say, and never the journal. So they may differ when a run resumes.
struct Expectations {
  /// For a test that has just ended.
  void apply_to(TestResult& test) const;
  /// For all tests. It also finds the changes.
  void apply_to(Results& results) const;

  std::optional<KnownFailures> known_failures;
  bool fails_unsupported = false;
  std::optional<Results> earlier;
};

}  // namespace tosaref
