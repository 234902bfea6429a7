#include "conformance/report/findings.h"

#include <algorithm>
#include <map>

#include "conformance/report/claims.h"
#include "conformance/report/json.h"
#include "conformance/report/margins.h"
#include "core/text.h"

namespace tosaref {
namespace {

using Names = std::vector<std::string>;

/// The failures with the same operator and cause.
std::map<std::pair<std::string, std::string_view>, Names> groups_of(const Results& results) {
  std::map<std::pair<std::string, std::string_view>, Names> groups;
  for (const TestResult& test : results.tests) {
    if (test.status == TestResult::failed)
      groups[{test.op, TestResult::cause_names[test.cause]}].push_back(test.name);
  }
  return groups;
}

Names known_but_passing(const Results& results) {
  Names names;
  for (const TestResult& test : results.tests) {
    if (!test.known.empty() && !test.has_failed()) names.push_back(test.name);
  }
  return names;
}

std::string list_text(std::string_view title, const Names& names) {
  constexpr Index most_listed = 20;
  std::string text = fmt::format("{}: {}\n", title, names.size());
  for (Index i : range(std::min<Index>(std::ssize(names), most_listed)))
    text += "  " + printable(names[i]) + "\n";
  return std::ssize(names) > most_listed ? text + "  ...\n" : text;
}

}  // namespace

std::string criterion_note(const Results& results) {
  const Index count =
      std::ranges::count(results.tests, TestResult::estimate, &TestResult::criterion);
  if (count == 0) return "";
  return fmt::format(
      "{} judged by tosaref's own criterion, since the specification has no bound for several "
      "inexact "
      "operators together: the error against the precise run may be a few times what legal "
      "rounding gives",
      counted(count, "test"));
}

Json findings_json(const Results& results) {
  Json json{{"claims", Json::array()},
            {"groups", Json::array()},
            {"margins", margins_json(results)},
            {"now_passing", known_but_passing(results)}};
  for (const Claim& claim : claims_of(results))
    json["claims"].push_back({{"name", claim.name},
                              {"state", Claim::state_names[claim.state]},
                              {"evidence", claim.evidence}});
  for (const auto& [key, names] : groups_of(results))
    json["groups"].push_back({{"operator", key.first},
                              {"cause", key.second},
                              {"count", names.size()},
                              {"first", names.front()}});
  if (results.changes)
    json["changes"] = {{"new_failures", results.changes->new_failures},
                       {"new_passes", results.changes->new_passes}};
  return json;
}

std::string findings_text(const Results& results, bool with_claims) {
  std::string text = margins_text(results);
  for (const Claim& claim : with_claims ? claims_of(results) : std::vector<Claim>{})
    text += fmt::format("{:<24} {:<9} {}\n", claim.name, Claim::state_names[claim.state],
                        claim.evidence);
  for (const auto& [key, names] : groups_of(results)) {
    text += fmt::format("{} of {}: {}, such as {}\n", counted(std::ssize(names), "failure"),
                        key.first.empty() ? "whole graphs" : printable(key.first), key.second,
                        printable(names.front()));
  }
  if (const Names names = known_but_passing(results); !names.empty())
    text += list_text("Known failures that now pass", names);
  if (results.changes)
    text += list_text("New failures", results.changes->new_failures) +
            list_text("New passes", results.changes->new_passes);

  std::map<std::string_view, Index> reasons;
  for (const TestResult& test : results.tests) {
    if (test.status == TestResult::skipped) ++reasons[test.message];
  }
  for (const auto& [reason, count] : reasons)
    text += fmt::format("{} skipped: {}\n", count, printable(reason));
  for (const std::string& warning : results.warnings) text += "warning: " + warning + "\n";
  const auto known =
      std::ranges::find(results.tests, TestResult::known_failure, &TestResult::status);
  if (known != results.tests.end() && !results.has_run_valid_graph)
    text += "The device has run no valid graph, not even a trivial one:\n" +
            indented(known->message, "  ");
  if (const std::string note = criterion_note(results); !note.empty()) text += note + "\n";
  return text + results.summary() + "\n";
}

}  // namespace tosaref
