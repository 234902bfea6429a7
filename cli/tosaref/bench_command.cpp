#include <algorithm>
#include <map>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/inputs.h"
#include "cli/tosaref/unwritten_variables.h"
#include "core/stopwatch.h"
#include "reference_model/files/test_files.h"
#include "schema/json.h"

namespace tosaref::cli {
namespace {

constexpr const char* bench_help = R"(Usage: tosaref bench DESCRIPTOR|GRAPH

Loads a test once, runs it repeatedly, and prints the median time of one inference. A table shows
where the time goes; operators that run as one fused step share a row. No file is written.
)";

double milliseconds(const Stopwatch& watch) { return 1000 * watch.seconds(); }

struct Row {
  std::string operators;
  double steps = 0;
  double ms = 0;
};

std::string label_of(const FinishedStep& step) {
  constexpr std::size_t most_named = 4;
  std::string label;
  for (const NodeId id : step.nodes.first(std::min(step.nodes.size(), most_named))) {
    label += fmt::format("{}{}", label.empty() ? "" : "+", step.region.nodes[id].op);
  }
  if (step.nodes.size() > most_named)
    label += fmt::format("+{} more", step.nodes.size() - most_named);
  return step.by_kernel ? label : label + " (plain loops)";
}

/// The mean of some further runs, slowest row first.
std::vector<Row> profile(Session& session, std::span<const Tensor> inputs, Index runs) {
  std::map<std::string, Row> by_label;
  const double share = 1 / static_cast<double>(runs);
  for (Index run = 0; run < runs; ++run) {
    Stopwatch watch;
    session.run(inputs, [&](const FinishedStep& step) {
      const double ms = milliseconds(watch);
      Row& row = by_label[label_of(step)];
      row.steps += share;
      row.ms += ms * share;
      watch.restart();
    });
  }
  std::vector<Row> rows;
  rows.reserve(by_label.size());
  for (const auto& [label, row] : by_label) rows.push_back({label, row.steps, row.ms});
  std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.ms > b.ms; });
  return rows;
}

void print_json(const std::vector<double>& times, const std::vector<Row>& rows,
                const Options& options) {
  nlohmann::ordered_json json{{"format", "tosaref-bench"},
                              {"version", 1},
                              {"median_ms", times[times.size() / 2]},
                              {"min_ms", times.front()},
                              {"runs", times.size()},
                              {"instruction_set", to_string(options.instruction_set)},
                              {"operators", nlohmann::json::array()}};
  for (const Row& row : rows) {
    json["operators"].push_back(
        {{"name", row.operators}, {"steps", std::lround(row.steps)}, {"ms", row.ms}});
  }
  fmt::print("{}\n", json.dump(2));
}

void print_table(const std::vector<double>& times, const std::vector<Row>& rows,
                 const Options& options) {
  fmt::print("{:.3f} ms for one inference (median of {}, best {:.3f}, {})\n\n",
             times[times.size() / 2], counted(std::ssize(times), "run"), times.front(),
             to_string(options.instruction_set));
  double total = 0;
  for (const Row& row : rows) total += row.ms;
  fmt::print("{:>9} {:>6} {:>6}  {}\n", "ms", "share", "steps", "operators");
  for (const Row& row : rows) {
    fmt::print("{:9.3f} {:5.1f}% {:6.0f}  {}\n", row.ms, 100 * row.ms / total, row.steps,
               row.operators);
  }
}

}  // namespace

int bench_command(const Words& words) {
  const FlagGroup own{"Benchmark",
                      {{"runs", "N", "The default is as many as fit one second, and at least 3"},
                       {"json", "", "Print JSON"}}};
  const Flags flags(bench_help,
                    {own, GivenTest::flags(), variable_flags(), device_flags(), engine_flags(),
                     graph_flags(), limit_flags()},
                    words);
  if (flags.answer_help()) return 0;
  const Options options = options_from(flags);
  const GivenTest test(flags.operands(1, 1, "one test descriptor or graph").front(), flags);
  const TestFiles files = TestFiles::read(test.descriptor, options.limits);
  const Model model = files.load_model(options);
  const std::vector<Tensor> inputs = files.read_inputs(model);
  warn(files.input_warnings(model));
  Session session(model);
  session.allow_unwritten_reads(unwritten_read_handler(flags));

  Stopwatch watch;
  session.run(inputs);
  const auto fitting = static_cast<Index>(std::clamp(1 / watch.seconds(), 3.0, 10000.0));
  std::vector<double> times(flags.number("runs", fitting, 1, 10'000'000));
  for (double& time : times) {
    watch.restart();
    session.run(inputs);
    time = milliseconds(watch);
  }
  std::sort(times.begin(), times.end());
  const std::vector<Row> rows = profile(session, inputs, divide_up(std::ssize(times), 4));
  (flags.is_on("json") ? print_json : print_table)(times, rows, options);
  return 0;
}

}  // namespace tosaref::cli
