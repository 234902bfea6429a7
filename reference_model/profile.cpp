#include "reference_model/profile.h"

#include <set>
#include <unordered_map>

#include "core/stopwatch.h"
#include "ops/decode.h"
#include "ops/node.h"
#include "ops/node_operands.h"

namespace tosaref {
namespace {

double bytes_of(const FinishedStep& step) {
  std::set<ValueId> outside;
  for (const NodeId id : step.nodes)
    outside.insert(step.region.nodes[id].inputs.begin(), step.region.nodes[id].inputs.end());
  for (const NodeId id : step.nodes.first(step.nodes.size() - 1))
    outside.erase(step.region.nodes[id].outputs.front());
  const Node& last = step.region.nodes[step.nodes.back()];
  outside.insert(last.outputs.begin(), last.outputs.end());
  double bytes = 0;
  for (const ValueId id : outside) bytes += stored_bytes(step.region.values[id].type);
  return bytes;
}

Layer describe(const FinishedStep& step) {
  Layer layer{.region = step.region.name, .bytes = step.is_alias ? 0 : bytes_of(step)};
  for (const NodeId id : step.nodes) {
    const Node& node = step.region.nodes[id];
    layer.operators.push_back(node.op);
    layer.macs += macs_of(step, node);
    if (!node.outputs.empty()) layer.output = step.region.values[node.outputs.front()].name;
  }
  return layer;
}

}  // namespace

double macs_of(const FinishedStep& step, const Node& node) {
  if (!is_of(node.op, Family::product)) return 0;
  const NodeOperands operands(step.region, node, step.addresses);
  const Arguments op = operands.arguments();
  const Product product = product_of(op);
  if (product.operation != Operation::transposed_convolution)
    return static_cast<double>(op.output().count()) * static_cast<double>(product.length);
  const Index pixels = op.inputs.front().count() / op.inputs.front().shape().back();
  return static_cast<double>(pixels) * static_cast<double>(op.inputs[product.weight].count());
}

double stored_bytes(const TensorType& type) {
  const double bits = bit_width(type.dtype) + (is_block_scaled(type.dtype) ? 8.0 / block_size : 0);
  return static_cast<double>(type.shape.count()) * bits / 8;
}

std::vector<Layer> profile(Session& session, std::span<const Tensor> inputs, Index runs) {
  std::vector<Layer> layers;
  std::unordered_map<const NodeId*, std::size_t> positions;
  for (Index run = 0; run < runs; ++run) {
    Stopwatch watch;
    session.run(inputs, [&](const FinishedStep& step) {
      const double seconds = watch.seconds();
      const auto [found, is_new] = positions.try_emplace(step.nodes.data(), layers.size());
      if (is_new) layers.push_back(describe(step));
      Layer& layer = layers[found->second];
      layer.by_kernel &= step.by_kernel;
      layer.runs += 1;
      layer.ms += 1000 * seconds;
      watch.restart();
    });
  }
  for (Layer& layer : layers) {
    layer.runs /= static_cast<double>(runs);
    layer.ms /= static_cast<double>(runs);
    layer.macs *= layer.runs;
    layer.bytes *= layer.runs;
  }
  return layers;
}

}  // namespace tosaref
