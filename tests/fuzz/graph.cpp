// Reads, checks and runs a graph file. The engines must agree in verdict and bits.

#include <algorithm>

#include "core/random.h"
#include "core/stopwatch.h"
#include "quant/special_values.h"
#include "quant/tensor_values.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/session.h"
#include "tests/fuzz/fuzzing.h"

namespace tosaref::testing {
namespace {

constexpr Limits small{
    .tensor_bytes = 1 << 16, .memory_bytes = 1 << 22, .nesting = 16, .iterations = 8};

Model closed(const Model& model, Random& random) {
  InputShapes shapes;
  for (const Value* input : model.inputs()) {
    if (!input->is_dynamic()) continue;
    Shape& shape = shapes[input->name] =
        input->is_unranked ? Shape(random.between(0, 4), -1) : input->type.shape;
    for (Index& size : shape) size = size < 0 ? random.between(1, 4) : size;
  }
  return shapes.empty() ? model : model.specialised(shapes);
}

Tensor input_for(const Value& input, Random& random) {
  const Tensor tensor = Tensor::allocate(input.declared_type());
  const std::vector<double> values =
      random.one_in(2) ? std::vector{0.0, 1.0} : special_values(tensor.type.dtype);
  fill_with(tensor, [&](Index) { return random.pick(values); });
  return tensor;
}

struct Outcome {
  Verdict verdict;
  bool is_past_limit;
  std::vector<Tensor> outputs;
};

Outcome verdict_on(const Graph& graph, const Options& options, Random random) {
  Outcome outcome;
  const std::vector<Diagnostic> faults = refusals_of([&] {
    const Model model = closed(Model(graph, options), random);
    std::vector<Tensor> inputs;
    for (const Value* input : model.inputs()) inputs.push_back(input_for(*input, random));
    Session session(model);
    // Small tensors can still ask for hours, and a user may stop such a run.
    session.set_watchdog([started = Stopwatch()] {
      if (started.seconds() > 0.05)
        fail({Verdict::not_run, "limit.time", "a shorter run"}, "too long");
    });
    outcome.outputs =
        options.precise ? session.run_with_bounds(inputs).outputs : session.run(inputs);
  });
  outcome.verdict = verdict_of(faults);
  outcome.is_past_limit = !faults.empty() && faults.front().rule.starts_with("limit.");
  return outcome;
}

void try_graph(const Buffer& file) {
  Graph graph;
  if (!refusals_of([&] { graph = parse_graph(file); }).empty()) return;
  Random random(0, as_text(file));
  Options options{.level = random.one_in(2) ? level_8k : level_none,
                  .limits = small,
                  .engine = Engine::reference,
                  .threads = 1};
  const Outcome plain = verdict_on(graph, options, random);
  if (plain.verdict == Verdict::error || plain.verdict == Verdict::not_run) return;

  options.engine = Engine::fast;
  if (const InstructionSet set = Random(random).pick(instruction_sets); is_available(set))
    options.instruction_set = set;
  const Outcome fast = verdict_on(graph, options, random);
  if (fast.is_past_limit) return;
  if (fast.verdict != plain.verdict) report_finding("the engines differ in verdict");
  const auto bytes = [](const Tensor& tensor) { return as_text(tensor.data); };
  if (!std::ranges::equal(fast.outputs, plain.outputs, {}, bytes, bytes))
    report_finding("the engines differ in bits");

  options.precise = true;
  if (random.one_in(3)) verdict_on(graph, options, random);
}

}  // namespace
}  // namespace tosaref::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tosaref::testing::try_graph(tosaref::testing::buffer_of(data, size));
  return 0;
}
