#include <algorithm>
#include <map>
#include <set>

#include "conformance/runner/runner.h"
#include "conformance/suite.h"
#include "core/text.h"
#include "schema/json.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

constexpr Rule has_tests{Verdict::not_run, "conform.tests",
                         "a folder with a desc.json in or below it, or a descriptor"};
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
               !fs::exists(entry.path() / keep_dir_mark) &&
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

/// A generated test is SUITE/GROUP/OPERATOR/NAME/desc.json. A link may lead into that, or out of
/// it.
Path suite_around(const Path& descriptor) {
  const Path above = fs::absolute(descriptor).parent_path() / "../../..";
  const Path as_spelled = above.lexically_normal();
  return fs::canonical(fs::exists(as_spelled / manifest_file) ? as_spelled : above);
}

void mark_partial_suites(std::vector<FoundTest>& tests) {
  std::map<Path, std::vector<FoundTest*>> by_suite;
  for (FoundTest& test : tests) by_suite[suite_around(test.descriptor)].push_back(&test);
  for (const auto& [suite, own] : by_suite) {
    const std::optional<Manifest> manifest = read_manifest(suite);
    if (!manifest) continue;
    std::set<Path> distinct;
    for (const FoundTest* test : own) distinct.insert(fs::weakly_canonical(test->descriptor));
    for (FoundTest* test : own)
      test->lacks_siblings = manifest->is_filtered || std::ssize(distinct) < manifest->tests;
  }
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
  mark_partial_suites(found);
  return found;
}

}  // namespace tosaref
