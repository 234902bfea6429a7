#include "conformance/report/reports.h"

#include <map>

#include "conformance/coverage.h"
#include "conformance/report/claims.h"
#include "conformance/report/findings.h"
#include "conformance/report/json.h"
#include "embedded/conformance_page.h"
#include "harness/page.h"

namespace tosaref {
namespace {

std::string xml_text(const std::string& text) {
  // The way through JSON replaces what is not UTF-8, which XML cannot hold either.
  std::string escaped;
  for (const char letter : Json::parse(one_line(text)).get<std::string>()) {
    const bool is_control =
        static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
    if (std::string_view("<>&\"").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += is_control ? '?' : letter;
    }
    // U+FFFE and U+FFFF become U+FFFD.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF"))
      escaped.back() = '\xBD';
  }
  return escaped;
}

/// For each operator, its cells: a label, then how many tests have each status.
Json grid_of(const Results& results) {
  using Counts = std::array<Index, TestResult::status_names.size()>;
  std::map<std::string, std::map<std::string, Counts>> counts;
  for (const TestResult& test : results.tests) {
    ++counts[test.op][test.is_negative   ? "refusals"
                      : test.row.empty() ? "other"
                                         : test.row][test.status];
  }

  // A suite for 1.0.2 should not seem to have gaps.
  const bool has_draft = std::ranges::any_of(all_operators(), [&](Op op) {
    const auto cells = counts.find(std::string(to_string(op)));
    return cells != counts.end() &&
           std::ranges::any_of(find_operator(op)->rows, [&](const TypeRow& row) {
             return needs_draft(row.needs) && cells->second.contains(row_label(row));
           });
  });

  Json grid = Json::array();
  const auto add_operator = [&](const std::string& name, const std::vector<TypeRow>& rows) {
    std::map<std::string, Counts> cells = std::move(counts[name]);
    counts.erase(name);
    Json line{{"name", name}, {"rows", Json::array()}, {"others", Json::array()}};
    for (const TypeRow& row : rows) {
      if (!is_in_version(row, has_draft ? draft : Features{})) continue;
      line["rows"].push_back({row_label(row), cells[row_label(row)]});
      cells.erase(row_label(row));
    }
    for (const auto& [label, cell] : cells) line["others"].push_back({label, cell});
    grid.push_back(std::move(line));
  };
  for (const Op op : all_operators()) {
    const Versions& versions = find_operator(op)->versions;
    if (!versions.is_removed() && (has_draft || !versions.is_draft()))
      add_operator(std::string(to_string(op)), find_operator(op)->rows);
  }
  while (!counts.empty()) add_operator(std::string(counts.begin()->first), {});
  return grid;
}

}  // namespace

std::string junit_xml(const Results& results) {
  constexpr std::array<std::string_view, TestResult::status_names.size()> elements{
      "", "failure", "error", "skipped", "skipped", "skipped", "skipped", "error"};
  std::map<std::string_view, Index> counts;
  std::string cases;
  double seconds = 0;
  const auto add_case = [&](const TestResult& test) {
    seconds += test.seconds;
    ++counts[elements[test.status]];
    cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.4f}")",
                         xml_text(test.op.empty() ? "tosaref" : test.op), xml_text(test.name),
                         test.seconds);
    if (test.status == TestResult::passed) {
      cases += "/>\n";
      return;
    }
    // JUnit has one word for all that neither passes nor fails.
    const bool is_new_word = test.status > TestResult::skipped;
    const std::string headline =
        test.known.empty() ? test.message.substr(0, test.message.find('\n')) : test.known;
    cases += fmt::format(
        ">\n      <{0} message=\"{1}\">{2}\n{3}</{0}>\n    </testcase>\n", elements[test.status],
        xml_text(is_new_word
                     ? fmt::format("{}: {}", TestResult::status_names[test.status], headline)
                     : headline),
        xml_text(test.message), xml_text(test.command));
  };
  for (const TestResult& test : results.tests) add_case(test);
  // Otherwise a reader of this file alone would take a part for the whole.
  const Index missing = results.is_complete ? 0 : 1;
  if (missing > 0)
    add_case({.name = "all tests have run",
              .status = TestResult::invalid,
              .message = "the run is incomplete"});

  std::string properties;
  const auto add_property = [&](const std::string& name, std::string_view value) {
    properties += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, value);
  };
  for (const Claim& claim : claims_of(results))
    add_property(claim.name, Claim::state_names[claim.state]);
  if (const std::string note = criterion_note(results); !note.empty())
    add_property("criterion", note);

  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
    <properties>
{}    </properties>
{}  </testsuite>
</testsuites>
)",
                     xml_text(results.identity.device), std::ssize(results.tests) + missing,
                     counts["failure"], counts["error"], counts["skipped"], seconds, properties,
                     cases);
}

std::string report_html(const Results& results) {
  Json data{{"device", results.identity.device},
            {"selection", results.identity.selection + " of " + results.identity.suite},
            {"shard", results.shard.count == 1 ? ""
                                               : fmt::format("Shard {} of {}", results.shard.number,
                                                             results.shard.count)},
            {"summary", results.summary()},
            {"passed", results.all_passed()},
            {"grid", grid_of(results)},
            {"note", criterion_note(results)},
            {"tests", Json::array()}};
  data.update(findings_json(results));
  for (const TestResult& test : results.tests) {
    if (test.status != TestResult::passed && test.status != TestResult::unpredictable)
      data["tests"].push_back(json_of(test));
  }
  return page_with(embedded::conformance_page.front().text, data);
}

}  // namespace tosaref
