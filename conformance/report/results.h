#pragma once

// The outcome of running a suite, and its file format, "tosaref-results".

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/features.h"
#include "core/shape.h"
#include "harness/device.h"
#include "schema/files.h"

namespace tosaref {

struct TestResult {
  enum Status {
    passed,
    failed,
    invalid,  ///< the test itself is at fault, so it says nothing of the device
    skipped,
    unsupported,    ///< so the device says
    unpredictable,  ///< any answer is legal, and the device has given one
    known_failure,
    not_judged,  ///< tosaref has run out of time, memory or room, or an adapter has failed
  };
  static constexpr std::array<std::string_view, 8> status_names{
      "passed",      "failed",        "invalid",       "skipped",
      "unsupported", "unpredictable", "known_failure", "not_judged"};

  /// Of a failure.
  enum Cause {
    unknown,
    wrong_result,
    no_output,
    error_exit,
    crash,
    timeout,
    no_refusal,
    unproven_refusal,
    no_support,
    false_refusal,
    compiler_error,
    compiler_crash
  };
  static constexpr std::array<std::string_view, 12> cause_names{"unknown",
                                                                "wrong result",
                                                                "no usable output",
                                                                "error on a valid graph",
                                                                "crash",
                                                                "timeout",
                                                                "invalid graph not refused",
                                                                "no valid graph has run",
                                                                "unsupported",
                                                                "valid graph refused",
                                                                "compiler error",
                                                                "compiler crash"};

  /// What the results were held to. If a test's outputs have several, it records the last in this
  /// list.
  enum Criterion { no_criterion, specification, bits, descriptor, estimate };
  static constexpr std::array<std::string_view, 5> criterion_names{"", "specification", "bits",
                                                                   "descriptor", "estimate"};

  [[nodiscard]] bool is_bad() const {
    return status == failed || status == invalid || status == not_judged;
  }
  [[nodiscard]] bool has_failed() const { return status == failed || status == known_failure; }
  /// Whether the device has run a valid graph here, rightly or not.
  [[nodiscard]] bool shows_a_run() const {
    return !is_negative && (status == passed || cause == wrong_result);
  }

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
  Cause cause = unknown;

  Criterion criterion = no_criterion;
  Features needs;           ///< empty if that is not known
  std::string fingerprint;  ///< of the test's files; version 1 has none
  std::string fault;        ///< from the fuzzer: what a failure shares with its duplicates
  /// Of a float dot product on a datapath.
  struct Margin {
    Index data_set;
    double used;  ///< as in a Judgement
  };
  std::optional<Margin> margin;
  std::string known;  ///< the reason that the known failures give for it
};

/// Why a device has failed a valid test, if it has given no results.
TestResult::Cause cause_of(DeviceOutcome::Kind kind, bool is_target);

/// The names of the tests whose verdicts have changed since an earlier run.
struct Changes {
  std::vector<std::string> new_failures;
  std::vector<std::string> new_passes;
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
  [[nodiscard]] bool all_passed() const;

  RunIdentity identity;
  Shard shard;
  bool is_complete = true;
  std::vector<TestResult> tests;  ///< by name
  bool is_filtered = false;       ///< by name, by operator, or to some of a suite's folders
  bool has_run_valid_graph = false;
  std::optional<Changes> changes;
  std::vector<std::string> warnings;  ///< about the flags; they are not stored
};

std::string results_json(const Results& results);
Results read_results(const Path& path);

/// What a run that was killed has left. It counts as incomplete.
Results read_journal(const Path& path);

/// Throws a Failure unless `later` can go on from `earlier`.
void require_resumable(const Results& earlier, const Results& later);

/// Joins the shards of one run. If any is missing or unfinished, so is the whole.
Results merge(const std::vector<Results>& shards);

/// A line for each test as it ends, from which an interrupted run resumes.
class Journal {
 public:
  /// It starts with the tests that the run has already.
  Journal(const Path& path, const Results& run);

  void add(const TestResult& result);

 private:
  Path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace tosaref
