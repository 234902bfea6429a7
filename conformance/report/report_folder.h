// The folder that a run's reports go to. Nothing that an earlier run has left there is lost.
#pragma once

#include "conformance/report/results.h"
#include "platform/files.h"

namespace tosaref {

inline constexpr std::string_view results_file = "results.json";
inline constexpr std::string_view junit_file = "junit.xml";
inline constexpr std::string_view page_file = "report.html";
inline constexpr std::string_view failures_folder = "failures";
inline constexpr std::string_view journal_file = "journal.jsonl";

/// Throws a Failure if another run holds the lock.
void require_held(const platform::FileLock& lock, const Path& folder);

/// From a results file, or from a folder's. A run that was killed has left only its journal.
Results read_report(const Path& path);

class ReportFolder {
 public:
  /// Makes it if need be, and keeps other runs out.
  explicit ReportFolder(const Path& path);

  /// Moves any earlier reports into a new subfolder, earlier-N, and returns that. Empty if there
  /// are none.
  Path set_aside() const;
  /// Undoes that, for a run that has turned out to be a mistake.
  void bring_back(const Path& subfolder) const;
  /// The results so far of the run that `now` goes on with. Empty if the folder has no journal.
  [[nodiscard]] std::optional<Results> resume(const Results& now) const;

  void write(const Results& results) const;

  const Path path;

 private:
  platform::FileLock lock_;
};

}  // namespace tosaref
