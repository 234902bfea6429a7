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

/// An entry stands for a test's whole name, or for its end from any '/' on.
const KnownFailures::value_type* entry_for(const KnownFailures& known, const std::string& name) {
  for (std::size_t start = 0; start != std::string::npos;) {
    if (const auto found = known.find(name.substr(start)); found != known.end()) return &*found;
    start = name.find('/', start);
    if (start != std::string::npos) ++start;
  }
  for (const auto& entry : known) {
    if (has_wildcards(entry.first) && platform::matches_wildcards("*/" + entry.first, "/" + name))
      return &entry;
  }
  return nullptr;
}

Changes changes_between(const Results& earlier, const Results& later) {
  std::map<std::string_view, const TestResult*> before;
  for (const TestResult& test : earlier.tests) before[test.name] = &test;
  Changes changes;
  for (const TestResult& test : later.tests) {
    const auto found = before.find(test.name);
    const TestResult* was = found == before.end() ? nullptr : found->second;
    const auto is_fine = [](const TestResult& each) {
      return each.status == TestResult::passed || each.status == TestResult::unpredictable;
    };
    const bool has_lost_support =
        test.status == TestResult::unsupported && was != nullptr && is_fine(*was);
    if ((test.has_failed() && (was == nullptr || !was->has_failed())) || has_lost_support)
      changes.new_failures.push_back(test.name);
    if (is_fine(test) && was != nullptr && !is_fine(*was)) changes.new_passes.push_back(test.name);
  }
  return changes;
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
      if (!reason.is_string() || reason == "")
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
  if (earlier) results.changes = changes_between(*earlier, results);
  if (!known_failures) return;

  // A pattern may cover tests that never failed. They are news only once none of its tests fails.
  std::set<const KnownFailures::value_type*> still_needed;
  for (const TestResult& test : results.tests) {
    if (test.has_failed()) still_needed.insert(entry_for(*known_failures, test.name));
  }
  for (TestResult& test : results.tests) {
    if (test.status != TestResult::passed && test.status != TestResult::unpredictable) continue;
    const auto* entry = entry_for(*known_failures, test.name);
    if (entry != nullptr && !still_needed.contains(entry)) test.known = entry->second;
  }
}

}  // namespace tosaref
