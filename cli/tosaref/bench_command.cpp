#include <algorithm>
#include <ctime>
#include <map>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/inputs.h"
#include "cli/tosaref/unwritten_variables.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "reference_model/files/test_files.h"
#include "reference_model/profile.h"
#include "schema/json.h"

namespace tosaref::cli {
namespace {

constexpr const char* bench_help = R"(Usage: tosaref bench DESCRIPTOR|GRAPH

Loads a test once, runs it repeatedly, and prints the median time of one inference. Two tables show
where the time goes, by operator and by layer. Operators that run as one fused step share a row. No
file is written.
)";

struct Row {
  std::string operators;
  double steps = 0;
  double ms = 0;
};

struct Measurement {
  [[nodiscard]] double median_ms() const { return times[times.size() / 2]; }

  std::vector<double> times;  ///< in order of size
  double cpu_ms;              ///< the mean, over all threads
  std::vector<Layer> layers;
  Index kept_bytes;
  InstructionSet instruction_set;
};

std::string label_of(const Layer& layer) {
  constexpr std::size_t most_named = 4;
  const std::size_t count = layer.operators.size();
  std::string label;
  for (const Op op : std::span(layer.operators).first(std::min(count, most_named)))
    label += fmt::format("{}{}", label.empty() ? "" : "+", op);
  return count > most_named ? fmt::format("{}+{} more", label, count - most_named) : label;
}

/// The slowest first.
std::vector<Row> by_operator(const std::vector<Layer>& layers) {
  std::map<std::string, Row> by_label;
  for (const Layer& layer : layers) {
    Row& row = by_label[label_of(layer) + (layer.by_kernel ? "" : " (plain loops)")];
    row.steps += layer.runs;
    row.ms += layer.ms;
  }
  std::vector<Row> rows;
  rows.reserve(by_label.size());
  for (const auto& [label, row] : by_label) rows.push_back({label, row.steps, row.ms});
  std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.ms > b.ms; });
  return rows;
}

void print_json(const Measurement& measured) {
  nlohmann::ordered_json json{{"format", "tosaref-bench"},
                              {"version", 1},
                              {"median_ms", measured.median_ms()},
                              {"min_ms", measured.times.front()},
                              {"cpu_ms", measured.cpu_ms},
                              {"runs", measured.times.size()},
                              {"instruction_set", to_string(measured.instruction_set)},
                              {"kept_bytes", measured.kept_bytes},
                              {"operators", nlohmann::json::array()},
                              {"layers", nlohmann::json::array()}};
  for (const Row& row : by_operator(measured.layers)) {
    json["operators"].push_back(
        {{"name", row.operators}, {"steps", std::lround(row.steps)}, {"ms", row.ms}});
  }
  for (const Layer& layer : measured.layers) {
    json["layers"].push_back({{"name", label_of(layer)},
                              {"region", layer.region},
                              {"output", layer.output},
                              {"ms", layer.ms},
                              {"macs", std::llround(layer.macs)},
                              {"bytes", std::llround(layer.bytes)},
                              {"by_kernel", layer.by_kernel}});
  }
  fmt::print("{}", indented_json(json));
}

void print_tables(const Measurement& measured) {
  fmt::print(
      "{:.3f} ms for one inference (median of {}, best {:.3f}, {}), and {:.3f} of CPU time\n",
      measured.median_ms(), counted(std::ssize(measured.times), "run"), measured.times.front(),
      to_string(measured.instruction_set), measured.cpu_ms);
  double total = 0;
  for (const Layer& layer : measured.layers) total += layer.ms;
  fmt::print("\n{:>9} {:>6} {:>6}  {}\n", "ms", "share", "steps", "operators");
  for (const Row& row : by_operator(measured.layers)) {
    fmt::print("{:9.3f} {:5.1f}% {:6.0f}  {}\n", row.ms, 100 * row.ms / total, row.steps,
               row.operators);
  }
  fmt::print("\n{:>9} {:>12} {:>11} {:>6}  {}\n", "ms", "MACs", "bytes", "kernel", "layer");
  for (const Layer& layer : measured.layers) {
    if (layer.bytes == 0) continue;
    fmt::print("{:9.3f} {:12.0f} {:11.0f} {:>6}  {} -> {}\n", layer.ms, layer.macs, layer.bytes,
               layer.by_kernel ? "yes" : "no", label_of(layer), printable(layer.output));
  }
}

}  // namespace

int bench_command(const Words& words) {
  const FlagGroup own{"Benchmark",
                      {{"runs", "N", "The default is as many as fit one second, and at least 3"},
                       {"json", "", "Print JSON"}}};
  const Flags flags(bench_help,
                    {own, GivenTest::flags(), variable_flags(), device_flags(), datapath_flags(),
                     engine_flags(), graph_flags(), limit_flags()},
                    words);
  if (flags.answer_help()) return 0;
  const Options options = options_from(flags);
  const GivenTest test(GivenTest::operand(flags), flags);
  const TestFiles files = TestFiles::read(test.descriptor, options.limits);
  const Model model = files.load_model(options);
  warn(model.warnings());
  const std::vector<Tensor> inputs = files.read_inputs(model);
  warn(files.input_warnings(model));
  Session session(model);
  session.allow_unwritten_reads(unwritten_read_handler(flags));

  Stopwatch watch;
  session.run(inputs);
  const auto fitting = static_cast<Index>(std::clamp(1 / watch.seconds(), 3.0, 10000.0));
  warn(session.overflows().warnings());
  std::vector<double> times(flags.number("runs", fitting, 1, 10'000'000));
  session.run(inputs);  // the second run packs the weights
  const std::clock_t start = std::clock();
  for (double& time : times) {
    watch.restart();
    session.run(inputs);
    time = 1000 * watch.seconds();
  }
  const double cpu_ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::sort(times.begin(), times.end());
  const Measurement measured{times, cpu_ms / static_cast<double>(times.size()),
                             profile(session, inputs, divide_up(std::ssize(times), 4)),
                             model.kept_bytes(), options.instruction_set};
  flags.is_on("json") ? print_json(measured) : print_tables(measured);
  return 0;
}

}  // namespace tosaref::cli
