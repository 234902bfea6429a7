#include "conformance/report/expectations.h"

#include <set>

#include "core/text.h"
#include "platform/files.h"
#include "schema/json.h"

namespace tosaref {
namespace {

constexpr Rule known_failures_valid{
    Verdict::not_run, "conform.known_failures",
    R"(an object with a reason for each test, like {"tests": {"add_fp16_ties": "rounds towards zero"}})"};

bool has_wildcards(const std::string& pattern) {
  return pattern.find_first_of("*?[") != std::string::npos;
}

/// A test's whole name, and then its end from each '/' on.
std::vector<std::string_view> ends_of(std::string_view name) {
  std::vector ends{name};
  while (ends.back().find('/') != std::string_view::npos)
    ends.push_back(ends.back().substr(ends.back().find('/') + 1));
  return ends;
}

const KnownFailures::value_type* entry_for(const KnownFailures& known, const std::string& name) {
  for (const std::string_view end : ends_of(name)) {
    if (const auto found = known.find(std::string(end)); found != known.end()) return &*found;
  }
  for (const auto& entry : known) {
    if (has_wildcards(entry.first) && platform::matches_wildcards("*/" + entry.first, "/" + name))
      return &entry;
  }
  return nullptr;
}

/// A run of a subfolder has shorter names, so the end of a name also finds its test.
class TestsByName {
 public:
  explicit TestsByName(const Results& results) {
    for (const TestResult& test : results.tests) {
      whole_[test.name] = &test;
      for (const std::string_view end : ends_of(test.name)) {
        const auto [entry, is_new] = by_end_.emplace(end, &test);
        if (!is_new) entry->second = nullptr;
      }
    }
  }

  [[nodiscard]] const TestResult* find(std::string_view name) const {
    for (const std::string_view end : ends_of(name)) {
      if (whole_.contains(end)) return whole_.at(end);
    }
    return by_end_.contains(name) ? by_end_.at(name) : nullptr;
  }

 private:
  std::map<std::string_view, const TestResult*> whole_;
  std::map<std::string_view, const TestResult*> by_end_;  ///< null where several end so
};

void compare(const Results& earlier, Results& later) {
  const TestsByName before(earlier);
  Changes& changes = later.changes.emplace();
  bool has_common_test = false;
  for (const TestResult& test : later.tests) {
    const TestResult* was = before.find(test.name);
    has_common_test |= was != nullptr;
    const auto is_fine = [](const TestResult& each) {
      return each.status == TestResult::passed || each.status == TestResult::unpredictable;
    };
    const bool has_lost_support =
        test.status == TestResult::unsupported && was != nullptr && is_fine(*was);
    if ((test.has_failed() && (was == nullptr || !was->has_failed())) || has_lost_support)
      changes.new_failures.push_back(test.name);
    if (is_fine(test) && was != nullptr && !is_fine(*was)) changes.new_passes.push_back(test.name);
  }
  if (!has_common_test)
    later.warnings.emplace_back("the run of --compare_with has none of these tests");
}

}  // namespace

KnownFailures read_known_failures(const Path& path) {
  return concerning_file(path, [&] {
    const Json json = read_json(path);
    if (json.value("format", Json("tosaref-known-failures")) != "tosaref-known-failures" ||
        json.value("version", Json(1)) != 1)
      fail(known_failures_valid, "another format, or a later version of it");
    if (!json.contains("tests") || !json["tests"].is_object())
      fail(known_failures_valid, "no object under 'tests'");
    KnownFailures known;
    for (const auto& [name, reason] : json["tests"].items()) {
      if (!reason.is_string() || reason.get<std::string>().empty())
        fail(known_failures_valid, "no reason for {}", quote(name));
      known[name] = reason;
    }
    return known;
  });
}

void Expectations::apply_to(TestResult& test) const {
  if (fails_unsupported && test.status == TestResult::unsupported) {
    test.status = TestResult::failed;
    test.cause = TestResult::no_support;
  }
  if (!known_failures) return;
  const auto* entry = entry_for(*known_failures, test.name);
  test.known = entry != nullptr && test.has_failed() ? entry->second : "";
  if (test.has_failed())
    test.status = entry != nullptr ? TestResult::known_failure : TestResult::failed;
}

void Expectations::apply_to(Results& results) const {
  for (TestResult& test : results.tests) apply_to(test);
  if (earlier) compare(*earlier, results);
  if (!known_failures) return;

  // A pattern may cover tests that never failed. They are news only once all its tests have run,
  // and none fails.
  std::set<const KnownFailures::value_type*> still_needed;
  std::set<const KnownFailures::value_type*> used;
  for (const TestResult& test : results.tests) {
    const auto* entry = entry_for(*known_failures, test.name);
    used.insert(entry);
    if (test.has_failed()) still_needed.insert(entry);
  }
  std::vector<std::string> idle;
  for (const auto& entry : *known_failures) {
    if (!used.contains(&entry)) idle.push_back(entry.first);
  }
  const bool has_all = results.is_complete && !results.is_filtered && results.shard.count == 1;
  if (!idle.empty() && has_all)
    results.warnings.push_back(
        fmt::format("no test takes its reason from the known failures {}", quote_list(idle)));
  for (TestResult& test : results.tests) {
    if (test.status != TestResult::passed && test.status != TestResult::unpredictable) continue;
    const auto* entry = entry_for(*known_failures, test.name);
    if (entry == nullptr || still_needed.contains(entry)) continue;
    if (has_all || !has_wildcards(entry->first)) test.known = entry->second;
  }
}

}  // namespace tosaref
