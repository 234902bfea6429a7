#include "conformance/report/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/report/json.h"
#include "core/text.h"

namespace tosaref {
namespace {

constexpr Rule results_readable{Verdict::not_run, "results.format",
                                "a file that tosaref conform has written"};
constexpr Rule same_run{
    Verdict::not_run, "results.same_run",
    "the same suite, device, filters and number of shards each time; or else another --report_dir"};
constexpr Rule shards_distinct{Verdict::not_run, "results.shards", "each shard once"};

constexpr int format_version = 2;

Json header_of(const Results& results, std::string_view format) {
  const RunIdentity& run = results.identity;
  return {{"format", format},
          {"version", format_version},
          {"device", run.device},
          {"bit_exact", run.bit_exact},
          {"selection", run.selection},
          {"suite", run.suite},
          {"level", run.level},
          {"shard", results.shard.number},
          {"shards", results.shard.count},
          {"filtered", results.is_filtered}};
}

Results from_header(const Json& json, std::string_view format) {
  if (json.at("format") != format)
    fail(results_readable, "the format {}", printable(json["format"].dump()));
  if (json.at("version") != 1 && json.at("version") != format_version)
    fail(results_readable, "version {}, which needs a later tosaref",
         printable(json["version"].dump()));
  return {.identity = {json.at("device"), json.at("bit_exact"), json.at("selection"),
                       json.at("suite"), json.at("level")},
          .shard = {integer_from(json.at("shard")), integer_from(json.at("shards"))},
          .is_filtered = json.value("filtered", false),
          .has_run_valid_graph = json.value("ran_valid_graph", false)};
}

/// JSON has no infinity, so null stands for it.
double number_from(const Json& json) { return json.is_null() ? INFINITY : json.get<double>(); }

template <class Enum>
Enum one_of(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail(results_readable, "the word {}", quote(name));
  return static_cast<Enum>(found - names.begin());
}

/// The draft has no name of its own among the features.
constexpr std::string_view draft_name = "1.1";

TestResult result_from(const Json& json) {
  TestResult result{json.at("name"),
                    one_of<TestResult::Status>(TestResult::status_names, json.at("status")),
                    json.at("operator"),
                    json.at("row"),
                    json.at("negative"),
                    json.at("seconds"),
                    json.value("message", ""),
                    json.value("command", "")};
  for (const Json& point : json.value("plot", Json::array())) {
    result.plot.push_back({integer_from(point.at(0)), number_from(point.at(1)),
                           number_from(point.at(2)), point.at(3)});
  }
  result.cause = one_of<TestResult::Cause>(TestResult::cause_names, json.value("cause", "unknown"));
  result.criterion =
      one_of<TestResult::Criterion>(TestResult::criterion_names, json.value("criterion", ""));
  for (const std::string name : json.value("needs", Json::array()))
    result.needs =
        result.needs | (name == draft_name ? draft : parse_feature(name).value_or(Features{}));
  result.fingerprint = json.value("fingerprint", "");
  result.fault = json.value("fault", "");
  if (json.contains("data_set"))
    result.margin = {integer_from(json["data_set"]), number_from(json.at("used"))};
  result.known = json.value("known", "");
  return result;
}

Json parse(std::string_view text) {
  // This pass checks only the depth. It drops every value, since keeping them makes the parser
  // quadratic.
  std::ignore = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 8) fail(results_readable, "JSON that is nested too deep");
    return false;
  });
  return nlohmann::json::parse(text);
}

template <class Read>
auto reading(const Path& path, Read read) {
  return concerning_file(path.string(), [&] {
    try {
      return read(as_text(map_file(path)));
    } catch (const Json::exception& error) {
      fail(results_readable, "{}", printable(error.what()));
    }
  });
}

void require_same_run(const Results& a, const Results& b) {
  if (a.identity == b.identity && a.shard.count == b.shard.count) return;
  const auto describe = [](const Results& each) {
    const RunIdentity& run = each.identity;
    return fmt::format("{}{} at level {} on {} of {}, in {}", quote(run.device),
                       run.bit_exact ? " bit-exact" : "", printable(run.level),
                       printable(run.selection), printable(run.suite),
                       counted(each.shard.count, "shard"));
  };
  fail(same_run, "{}; and then {}", describe(a), describe(b));
}

/// Four digits are plenty for a plot, and keep the files small.
double shortened(double value) {
  return std::isfinite(value) ? std::strtod(fmt::format("{:.4g}", value).c_str(), nullptr) : value;
}

}  // namespace

TestResult::Cause cause_of(DeviceOutcome::Kind kind, bool is_target) {
  switch (kind) {
    case DeviceOutcome::ran: return TestResult::no_output;
    // Any program can exit with 2.
    case DeviceOutcome::refused:
      return is_target ? TestResult::false_refusal : TestResult::error_exit;
    case DeviceOutcome::crash: return TestResult::crash;
    case DeviceOutcome::compiler_error: return TestResult::compiler_error;
    case DeviceOutcome::compiler_crash: return TestResult::compiler_crash;
    case DeviceOutcome::timeout: return TestResult::timeout;
    default: return TestResult::error_exit;
  }
}

Json json_of(const TestResult& result) {
  Json json{{"name", result.name},
            {"status", TestResult::status_names[result.status]},
            {"operator", result.op},
            {"row", result.row},
            {"negative", result.is_negative},
            {"seconds", shortened(result.seconds)}};
  const auto add_if_any = [&](const char* key, std::string_view text) {
    if (!text.empty()) json[key] = text;
  };
  for (const std::string& name : names_of(result.needs.without(draft)))
    json["needs"].push_back(name);
  if (needs_draft(result.needs)) json["needs"].push_back(draft_name);
  add_if_any("criterion", TestResult::criterion_names[result.criterion]);
  add_if_any("fingerprint", result.fingerprint);
  add_if_any("cause", result.has_failed() ? TestResult::cause_names[result.cause] : "");
  add_if_any("fault", result.fault);
  if (result.margin)
    json.update({{"data_set", result.margin->data_set}, {"used", shortened(result.margin->used)}});
  add_if_any("known", result.known);
  add_if_any("message", result.message);
  add_if_any("command", result.command);
  for (const auto& [offset, error, bound, passes] : result.plot) {
    json["plot"].push_back({offset, shortened(error), shortened(bound), passes});
  }
  return json;
}

Index Results::count(TestResult::Status status) const {
  return std::ranges::count(tests, status, &TestResult::status);
}

bool Results::all_passed() const {
  // Known failures and unpredictable tests accept any outcome, even that of a command which does
  // not exist. So alone they pass only if the device has run some valid graph.
  const bool has_answers = count(TestResult::unpredictable) + count(TestResult::known_failure) > 0;
  return is_complete && std::ranges::none_of(tests, &TestResult::is_bad) &&
         (count(TestResult::passed) > 0 || (has_answers ? has_run_valid_graph : shard.count > 1));
}

std::string Results::summary() const {
  std::string text =
      fmt::format("{} passed, {} failed", count(TestResult::passed), count(TestResult::failed));
  for (Index status : range(TestResult::invalid, std::ssize(TestResult::status_names))) {
    const Index tests = count(static_cast<TestResult::Status>(status));
    if (tests == 0) continue;
    text += ", " + (status == TestResult::known_failure
                        ? counted(tests, "known failure")
                        : fmt::format("{} {}", tests, TestResult::status_names[status]));
  }
  std::ranges::replace(text, '_', ' ');
  return is_complete ? text : text + "; the run is incomplete";
}

std::string results_json(const Results& results) {
  Json header = header_of(results, "tosaref-results");
  header["complete"] = results.is_complete;
  for (Index status : range(std::ssize(TestResult::status_names))) {
    header[std::string(TestResult::status_names[status])] =
        results.count(static_cast<TestResult::Status>(status));
  }
  header["ran_valid_graph"] = results.has_run_valid_graph;
  header.update(findings_json(results));
  // A line for each test.
  std::string text = one_line(header);
  text.pop_back();
  text += ",\"tests\":[";
  for (const TestResult& test : results.tests)
    text += (&test == results.tests.data() ? "\n" : ",\n") + one_line(json_of(test));
  return text + "\n]}\n";
}

Results read_results(const Path& path) {
  return reading(path, [](std::string_view text) {
    const Json json = parse(text);
    Results results = from_header(json, "tosaref-results");
    results.is_complete = json.at("complete");
    for (const Json& test : json.at("tests")) results.tests.push_back(result_from(test));
    return results;
  });
}

Results merge(const std::vector<Results>& shards) {
  Results whole{shards.front().identity};
  std::set<Index> numbers;
  for (const Results& shard : shards) {
    require_same_run(shards.front(), shard);
    if (!numbers.insert(shard.shard.number).second)
      fail(shards_distinct, "shard {} twice", shard.shard.number);
    whole.is_complete = whole.is_complete && shard.is_complete;
    whole.is_filtered |= shard.is_filtered;
    whole.has_run_valid_graph |= shard.has_run_valid_graph;
    whole.tests.insert(whole.tests.end(), shard.tests.begin(), shard.tests.end());
  }
  whole.is_complete = whole.is_complete && std::ssize(numbers) == shards.front().shard.count;
  std::ranges::sort(whole.tests, {}, &TestResult::name);
  return whole;
}

Results read_journal(const Path& path) {
  return reading(path, [](std::string_view text) {
    std::size_t end = text.find('\n');
    Results results = from_header(parse(text.substr(0, end)), "tosaref-journal");
    results.is_complete = false;
    // A last line without its line break was cut short by the kill.
    for (std::size_t start = end + 1; (end = text.find('\n', start)) != text.npos;
         start = end + 1) {
      results.tests.push_back(result_from(parse(text.substr(start, end - start))));
    }
    return results;
  });
}

void require_resumable(const Results& earlier, const Results& later) {
  require_same_run(earlier, later);
  if (earlier.shard != later.shard)
    fail(same_run, "shard {}; and then shard {}", earlier.shard.number, later.shard.number);
}

Journal::Journal(const Path& path, const Results& run) : path_(path), file_(nullptr, std::fclose) {
  std::string kept = one_line(header_of(run, "tosaref-journal")) + "\n";
  for (const TestResult& result : run.tests) kept += one_line(json_of(result)) + "\n";
  write_file(path, as_bytes(kept));
  file_.reset(std::fopen(path.c_str(), "ae"));
}

void Journal::add(const TestResult& result) {
  const std::string line = one_line(json_of(result)) + "\n";
  if (!file_ || std::fputs(line.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    concerning_file(path_.string(),
                    [] { fail(file_writable, "{}", std::generic_category().message(errno)); });
  }
}

}  // namespace tosaref
