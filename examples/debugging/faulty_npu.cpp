// Usage: faulty_npu DESCRIPTOR OUTPUT_DIR
//
// Stands for a device in docs/debugging.md. It rounds twice in each RESCALE that has a scale for
// each channel. Like most hardware, it shows its int8 tensors as raw bytes, and never its sums.

#include <algorithm>

#include "reference_model/check/dataflow.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/files/test_files.h"

namespace {

using namespace tosaref;

void run(const Path& descriptor, const Path& output_dir) {
  TestFiles files = TestFiles::read(descriptor, {});
  files.output_dir = output_dir;
  Graph graph = read_graph(files.graph_path());
  for (Node& node : graph.regions.front().nodes) {
    Attributes attributes = node.attributes();
    if (node.op != Op::RESCALE || !attributes.per_channel || !attributes.scale32) continue;
    attributes.rounding_mode = Rounding::DOUBLE_ROUND;
    node.set_attributes(attributes);
  }

  OutputFiles written;
  FileNames names;
  const Observer show = [&](const FinishedStep& step) {
    const Node& node = step.region.nodes[step.nodes.front()];
    if (node.outputs.empty() || is_constant_node(node.op)) return;
    const Value& value = step.region.values[node.outputs.front()];
    if (value.type.dtype != DType::Int8 ||
        std::ranges::count(files.descriptor.ofm_name, value.name) > 0)
      return;
    written.add(output_dir / (names.claim(value.name) + ".bin"),
                {step.tensor(node.outputs.front()).data.bytes()});
  };
  const Model model(graph, {.outputs = files.descriptor.ofm_name, .single_step = true});
  Session session(model);
  files.add_results({session.run(files.read_inputs(model), show)}, session, written);
  written.commit();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return fmt::print(stderr, "Usage: faulty_npu DESCRIPTOR OUTPUT_DIR\n"), 3;
  const std::vector<Diagnostic> failures = attempt([&] { run(argv[1], argv[2]); });
  for (const Diagnostic& each : failures) fmt::print(stderr, "{}", to_string(each));
  return static_cast<int>(verdict_of(failures));
}
