#pragma once

// The outcome of running a suite, and its file format, "tosaref-results".

#include <array>
#include <string>
#include <vector>

#include "core/shape.h"
#include "schema/files.h"

namespace tosaref {

struct TestResult {
  enum Status {
    passed,
    failed,
    invalid,  ///< the test itself is at fault, so it says nothing of the device
    skipped,
  };
  static constexpr std::array<std::string_view, 4> status_names{"passed", "failed", "invalid",
                                                                "skipped"};

  [[nodiscard]] bool is_bad() const { return status == failed || status == invalid; }

  std::string name;
  Status status = passed;
  std::string op;
  std::string row;  ///< empty for a test that must be refused, or of several operators
  bool is_negative = false;
  double seconds = 0;

  // For a test that has not passed.
  std::string message;
  std::string command;  ///< repeats it
  struct Point {
    Index offset;
    double error;
    double bound;
    bool passes;
  };
  std::vector<Point> plot;
};

struct Shard {
  Index number = 1;  ///< from 1 to `count`
  Index count = 1;
  bool operator==(const Shard&) const = default;
};

/// What a run was of. Runs are resumed or merged only if this agrees.
struct RunIdentity {
  std::string device;  ///< the command, or "tosaref"
  bool bit_exact = false;
  std::string selection;  ///< the filters, in words
  std::string suite;      ///< in words, with a fingerprint of all its descriptors
  std::string level;
  bool operator==(const RunIdentity&) const = default;
};

struct Results {
  [[nodiscard]] Index count(TestResult::Status status) const;
  /// Such as "12 passed, 1 failed".
  [[nodiscard]] std::string summary() const;
  /// A run that has judged nothing has not passed, though one shard of it may have nothing to do.
  [[nodiscard]] bool all_passed() const {
    return is_complete && count(TestResult::failed) + count(TestResult::invalid) == 0 &&
           (count(TestResult::passed) > 0 || shard.count > 1);
  }

  RunIdentity identity;
  Shard shard;
  bool is_complete = true;
  std::vector<TestResult> tests;  ///< by name
};

std::string results_json(const Results& results);
Results read_results(const Path& path);

/// What a run that was killed has left. It counts as incomplete.
Results read_journal(const Path& path);

/// Joins the shards of one run. If any is missing or unfinished, so is the whole.
Results merge(const std::vector<Results>& shards);

/// A line for each test as it ends, from which an interrupted run resumes.
class Journal {
 public:
  /// With `resumes`, what the file holds is kept, and is listed in `earlier`.
  Journal(const Path& path, const Results& run, bool resumes);

  void add(const TestResult& result);

  std::vector<TestResult> earlier;

 private:
  Path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace tosaref
