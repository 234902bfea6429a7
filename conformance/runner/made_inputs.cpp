#include "conformance/runner/made_inputs.h"

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/keep_legal.h"
#include "conformance/data/generate.h"
#include "core/planes.h"
#include "core/text.h"
#include "ops/node.h"
#include "reference_model/check/check.h"

namespace tosaref {
namespace {

constexpr Rule data_gen_fits{Verdict::not_run, "data_gen.type",
                             "the type and the number of elements of the graph's input"};

Tensor generated(const TestMeta& meta, const std::string& name, const TensorType& type) {
  const auto found = meta.data_gen.find(name);
  if (found == meta.data_gen.end())
    fail(data_gen_fits, "nothing for {}, which is {}", quote(name), type);
  const DataGen& description = found->second;
  if (description.type.dtype != type.dtype ||
      description.type.shape.checked_count() != type.shape.count())
    fail(data_gen_fits, "{} for {}, which is {}", description.type, quote(name), type);
  return {type, generate(description).data};
}

void tame_special_values(const StoredTest& test, Sketch& sketch) {
  keep_parameters_legal(sketch);
  keep_unambiguous(sketch);
  keep_predictable(sketch);
  for (const auto& [name, compliance] : test.meta.compliance) {
    if (compliance.accuracy.mode == Accuracy::fp_special && sketch.is(Family::transform))
      keep_impulses(sketch);
    if (compliance.accuracy.mode != Accuracy::max_relative) continue;
    const Tensor& input = sketch.inputs.front();
    const double most = std::fabs(compliance.accuracy.max);
    fill_with(input, [&](Index i) { return std::clamp(number_at(input, i), -most, most); });
  }
}

}  // namespace

Tensor made_input(const TestMeta& meta, const Value& input) {
  if (!is_block_scaled(input.type.dtype)) return generated(meta, input.name, input.type);
  return join_planes(
      {generated(meta, input.name, value_plane(input.type)),
       generated(meta, input.name + std::string(scale_suffix), scale_plane(input.type))});
}

void keep_made_inputs_fair(const StoredTest& test, const Graph& graph, std::vector<Tensor>& inputs,
                           const std::vector<bool>& is_made) {
  const Op op = operator_under_test(graph);
  const bool multiplies = is_of(op, Family::reduction) && is_of(op, Operation::multiply);
  std::vector<bool> is_free(inputs.size());
  bool has_special_values = false;
  for (Index i : range(std::ssize(inputs))) {
    if (!is_made[i]) continue;
    const DataGen& description = test.meta.data_gen.at(test.files.descriptor.ifm_name[i]);
    has_special_values |= has_free_special_values(description);
    is_free[i] = has_free_special_values(description) ||
                 (multiplies && description.generator == "PSEUDO_RANDOM");
  }
  if (op == Op::UNKNOWN || std::ranges::count(is_free, true) == 0) return;
  const CheckedGraph checked = check_graph(graph, {.level = level_none});
  if (!checked.diagnostics.empty()) return;
  std::optional<Sketch> sketch = sketch_of(checked, op, test.in_graph_order(graph, inputs));
  if (!sketch) return;

  if (has_special_values) tame_special_values(test, *sketch);
  if (multiplies) keep_products_normal(*sketch);
  const Region& main = graph.regions.front();
  const Node& node = *std::ranges::find(main.nodes, op, &Node::op);
  for (Index i : range(std::ssize(node.inputs))) {
    const Index listed = test.position_of(main.values[node.inputs[i]].name);
    if (listed >= 0 && is_free[listed]) inputs[listed] = sketch->inputs[i];
  }
}

}  // namespace tosaref
