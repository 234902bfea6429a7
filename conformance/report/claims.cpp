#include "conformance/report/claims.h"

#include <algorithm>
#include <set>

#include "conformance/coverage.h"
#include "core/text.h"

namespace tosaref {
namespace {

/// The tests and the type rows that bear on one claim.
struct Scope {
  /// A profile is what needs no extension. Whatever also needs something that the device lacks does
  /// not count.
  [[nodiscard]] bool has(Features needs) const {
    const bool is_profile = !(feature & any_profile).empty();
    return !(needs & feature).empty() && needs_draft(needs) == is_draft &&
           (!is_profile || (needs & all_extensions).empty()) &&
           unmet(needs, offered | feature | draft).empty();
  }

  Features feature;
  bool is_draft;
  Features offered;
};

Index count_untested_rows(const Scope& scope, const std::vector<TestResult>& tests) {
  std::set<std::pair<std::string_view, std::string_view>> tested;
  for (const TestResult& test : tests) tested.emplace(test.op, test.row);
  Index count = 0;
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    if (definition.is(Family::custom)) continue;
    count += std::ranges::count_if(definition.rows, [&](const TypeRow& row) {
      return is_in_version(row, draft) && scope.has(row.needs) &&
             !tested.contains({to_string(op), row_label(row)});
    });
  }
  return count;
}

/// What keeps every claim of the run from being complete. Empty if nothing does.
std::string gap_in(const Results& results) {
  if (!results.is_complete || results.shard.count > 1) return "not all of the suite has run";
  if (results.is_filtered) return "a filter or the choice of folders has left tests out";
  const auto is_unplaced = [](const TestResult& test) {
    return test.needs.empty() && test.status != TestResult::skipped;
  };
  return std::ranges::any_of(results.tests, is_unplaced) ? "what some tests need is not known" : "";
}

std::optional<Claim> claim_for(Scope scope, const Results& results) {
  Results own;
  for (const Features offered : {scope.offered, all_features}) {
    if (!own.tests.empty()) break;
    scope.offered = offered;
    for (const TestResult& test : results.tests) {
      if (test.status != TestResult::skipped && scope.has(test.needs))
        own.tests.push_back({.status = test.status,
                             .op = test.op,
                             .row = test.row,
                             .is_negative = test.is_negative,
                             .needs = test.needs});
    }
  }
  // Tests that suit either profile do not show which one the device is meant to have.
  const auto suits_either = [](const TestResult& test) {
    return (test.needs & any_profile) == any_profile;
  };
  if (own.tests.empty() ||
      (!(scope.feature & any_profile).empty() && std::ranges::all_of(own.tests, suits_either)))
    return std::nullopt;

  Claim claim{names_of(scope.feature).front() +
                  (scope.is_draft && !needs_draft(scope.feature) ? " in 1.1" : ""),
              Claim::complete, own.summary()};
  const Index untested = count_untested_rows(scope, own.tests);
  const std::string gap = gap_in(results);
  if (untested > 0)
    claim.evidence += fmt::format("; {} without a test", counted(untested, "type row"));
  if (!gap.empty()) claim.evidence += "; " + gap;
  const Index passed = own.count(TestResult::passed);
  if (untested > 0 || !gap.empty() || passed == 0 ||
      passed + own.count(TestResult::unpredictable) < std::ssize(own.tests))
    claim.state = Claim::partial;
  const auto shows_support = [&](const TestResult& test) {
    return test.shows_a_run() && ((scope.feature & any_profile).empty() || !suits_either(test));
  };
  if (own.count(TestResult::unsupported) > 0 && std::ranges::none_of(own.tests, shows_support))
    claim.state = Claim::unsupported;
  if (std::ranges::any_of(own.tests, &TestResult::has_failed)) claim.state = Claim::failing;
  return claim;
}

}  // namespace

std::vector<Claim> claims_of(const Results& results) {
  Features offered;
  for (const TestResult& test : results.tests) {
    if (test.shows_a_run()) offered = offered | implied_by(test.needs);
  }
  std::vector<Claim> claims;
  for (const bool is_draft : {false, true}) {
    for (const std::string& name : names_of(any_profile | all_extensions)) {
      if (auto claim = claim_for({parse_feature(name).value(), is_draft, offered}, results))
        claims.push_back(*std::move(claim));
    }
  }
  return claims;
}

}  // namespace tosaref
