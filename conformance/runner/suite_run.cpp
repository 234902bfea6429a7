#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "conformance/report/reports.h"
#include "conformance/runner/runner.h"
#include "conformance/suite.h"
#include "core/text.h"
#include "platform/threads.h"
#include "schema/json.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule has_tests{Verdict::not_run, "conform.tests",
                         "a folder with a desc.json in or below it, or a descriptor"};
constexpr Rule selects_tests{Verdict::not_run, "conform.selection",
                             "filters that select some test"};

constexpr Rule keep_dir_is_ours{Verdict::not_run, "conform.keep_dir",
                                "a new or empty folder, or one that was a --keep_dir before"};
constexpr Rule suite_is_whole{
    Verdict::not_run, "conform.suite",
    "every test that was generated. Copy it again, or choose tests with the filters"};

/// Links to folders are followed, and each real folder is entered once.
void search(const Path& folder, const Path& name, std::set<Path>& links,
            std::vector<FoundTest>& found) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const Path own = entry.path().filename();
    if (own == "desc.json") {
      found.push_back({name.empty() ? fs::canonical(folder).filename() : name, entry.path()});
    } else if (entry.is_directory() && !own.string().starts_with('.') &&
               (!entry.is_symlink() || links.insert(fs::canonical(entry)).second)) {
      search(entry.path(), name / own, links, found);
    }
  }
}

/// A name must come back from the journal as it went in, and JSON holds only UTF-8.
std::string storable(const std::string& name) {
  if (Json::parse(one_line(name)) == name) return name;
  std::string escaped;
  for (const unsigned char byte : name)
    escaped += byte < 0x80 ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  return escaped;
}

std::string describe(const std::vector<FoundTest>& tests) {
  std::uint64_t fingerprint = 0;
  std::set<std::string> origins;
  for (const FoundTest& test : tests) {
    fingerprint = Random(fingerprint, test.name).next();
    // An unreadable descriptor is that test's own fault.
    attempt([&] { fingerprint = Random(fingerprint, as_text(map_file(test.descriptor))).next(); });
    if (!test.origin.empty()) origins.insert(test.origin + ", ");
  }
  return fmt::format("{} ({}fingerprint {:016x})", counted(std::ssize(tests), "test"),
                     fmt::join(origins, ""), fingerprint);
}

/// Each test's folder in it is emptied before use, so it must not be one of the user's.
void claim_keep_dir(const Path& folder) {
  const Path mark = folder / ".tosaref-kept";
  if (!is_vacant(folder) && !fs::exists(mark)) {
    concerning_file(folder, [] { fail(keep_dir_is_ours, "it holds other things"); });
  }
  write_file(mark, {});
}

std::string describe(const Selection& selection) {
  std::vector<std::string> parts;
  if (!selection.allows(draft)) parts.emplace_back("for TOSA 1.0");
  if ((selection.offered | draft) != all_features)
    parts.push_back(fmt::format("for {}", fmt::join(names_of(selection.offered), ", ")));
  if (!selection.operators.empty())
    parts.push_back(fmt::format("of {}", fmt::join(selection.operators, ", ")));
  if (!selection.names.empty())
    parts.push_back(fmt::format("named {}", fmt::join(selection.names, ", ")));
  return parts.empty() ? "all" : fmt::format("those {}", fmt::join(parts, "; "));
}

}  // namespace

std::vector<FoundTest> find_tests(const std::vector<Path>& paths) {
  std::vector<FoundTest> found;
  for (const Path& path : paths) {
    concerning_file(path, [&] {
      const std::size_t before = found.size();
      if (fs::is_directory(path)) {
        // With one folder, names stay the same wherever it lies, so a run can resume elsewhere.
        std::set<Path> links{fs::canonical(path)};
        search(path, paths.size() == 1 ? Path() : (path / "").parent_path().lexically_normal(),
               links, found);
        if (const std::optional<Manifest> manifest = read_manifest(path)) {
          const std::span own = std::span(found).subspan(before);
          if (std::ssize(own) < manifest->tests)
            fail(suite_is_whole, "{} of its {} tests", own.size(), manifest->tests);
          for (FoundTest& test : own)
            test.origin = fmt::format("{} suite of seed {}", manifest->size, manifest->seed);
        }
      } else if (fs::exists(path)) {
        found.push_back(
            {path.filename() == "desc.json" && path.has_parent_path() ? path.parent_path() : path,
             path});
      }
      if (found.size() == before)
        fail(has_tests, "{}", fs::exists(path) ? "no test" : "no such file or folder");
    });
  }
  for (FoundTest& test : found) test.name = storable(test.name);
  std::ranges::sort(found, {}, &FoundTest::name);
  found.erase(std::ranges::unique(found, {}, &FoundTest::name).begin(), found.end());
  return found;
}

Results run_suite(const std::vector<FoundTest>& tests, const RunOptions& options,
                  const SuiteRun& run, const std::atomic<bool>& stop) {
  Results results{{options.device.empty() ? "tosaref" : options.device, options.bit_exact,
                   describe(options.selection), run.report_dir.empty() ? "" : describe(tests),
                   std::string(options.model.level.name)},
                  run.shard};
  if (!options.keep_dir.empty()) claim_keep_dir(options.keep_dir);
  std::optional<Journal> journal;
  if (!run.report_dir.empty()) {
    results.tests = journal.emplace(run.report_dir / journal_file, results, run.resumes).earlier;
    // If this run is killed, an older run's verdict must not pass for its own.
    for (const std::string_view name : {results_file, junit_file, page_file})
      fs::remove(run.report_dir / name);
  }

  if (run.on_resume && !results.tests.empty()) run.on_resume(results);
  std::set<std::string> done;
  for (const TestResult& test : results.tests) done.insert(test.name);
  // Neighbours take about as long as each other, so dealing them out in turn balances the shards.
  std::vector<const FoundTest*> pending;
  Index position = 0;
  for (const FoundTest& test : tests) {
    if (!options.selection.allows_name(test.name)) continue;
    if (position++ % run.shard.count == run.shard.number - 1 && !done.contains(test.name))
      pending.push_back(&test);
  }

  const TemporaryFolder work;
  std::mutex mutex;
  platform::for_each_in_parallel(std::ssize(pending), run.jobs, [&](Index item, Index /*worker*/) {
    if (stop) return;
    const Path work_dir = work.path / std::to_string(item);
    const std::optional<TestResult> result = run_test(*pending[item], options, work_dir, stop);
    std::error_code
        ignored;  // a device may leave what cannot be removed, and that harms no other test
    fs::remove_all(work_dir, ignored);

    const std::lock_guard lock(mutex);
    if (result) results.tests.push_back(*result);
    if (result && journal) journal->add(*result);
    if (run.on_progress) run.on_progress(result ? &*result : nullptr, std::ssize(pending));
  });

  results.is_complete = !stop;
  if (results.tests.empty() && results.is_complete && run.shard.count == 1) {
    fail(selects_tests, "the filters select none of {}", counted(std::ssize(tests), "test"));
  }
  std::ranges::sort(results.tests, {}, &TestResult::name);
  if (journal) write_reports(run.report_dir, results);
  return results;
}

}  // namespace tosaref
