#include "conformance/report/report_folder.h"

#include <algorithm>

#include "conformance/report/reports.h"
#include "core/text.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule folder_is_free{
    Verdict::not_run, "conform.in_use",
    "a folder that no other run is using: wait for that one, or name another"};

/// The journal goes last, so that a kill in between leaves a run that can resume.
constexpr std::array report_files{results_file, junit_file, page_file, failures_folder,
                                  journal_file};

platform::FileLock lock_in(const Path& folder) {
  fs::create_directories(folder);
  return platform::FileLock(folder / ".tosaref-lock");
}

void move_reports(const Path& from, const Path& to) {
  for (const std::string_view name : report_files) {
    if (fs::exists(from / name)) fs::rename(from / name, to / name);
  }
}

}  // namespace

void require_held(const platform::FileLock& lock, const Path& folder) {
  if (!lock.is_held())
    concerning_file(folder, [] { fail(folder_is_free, "another run has its lock"); });
}

Results read_report(const Path& path) {
  const Path file = fs::is_directory(path) ? path / results_file : path;
  return !fs::exists(file) && fs::exists(path / journal_file) ? read_journal(path / journal_file)
                                                              : read_results(file);
}

ReportFolder::ReportFolder(const Path& path) : path(path), lock_(lock_in(path)) {
  require_held(lock_, path);
}

Path ReportFolder::set_aside() const {
  if (std::ranges::none_of(report_files,
                           [&](std::string_view name) { return fs::exists(path / name); }))
    return {};
  Index number = 1;
  const auto subfolder = [&] { return path / fmt::format("earlier-{}", number); };
  while (fs::exists(fs::symlink_status(subfolder()))) ++number;
  fs::create_directory(subfolder());
  move_reports(path, subfolder());
  return subfolder();
}

void ReportFolder::bring_back(const Path& subfolder) const {
  fs::remove(path / journal_file);
  if (subfolder.empty()) return;
  move_reports(subfolder, path);
  fs::remove(subfolder);
}

std::optional<Results> ReportFolder::resume(const Results& now) const {
  const Path journal = path / journal_file;
  if (!fs::exists(journal)) return {};
  Results earlier = read_journal(journal);
  concerning_file(journal, [&] { require_resumable(earlier, now); });
  // If this run is killed, the verdict of its earlier part must not pass for its own.
  for (const std::string_view name : {results_file, junit_file, page_file}) fs::remove(path / name);
  return earlier;
}

void ReportFolder::write(const Results& results) const {
  OutputFiles files;
  files.add(path / results_file, {as_bytes(results_json(results))});
  files.add(path / junit_file, {as_bytes(junit_xml(results))});
  files.add(path / page_file, {as_bytes(report_html(results))});
  files.commit();
}

}  // namespace tosaref
