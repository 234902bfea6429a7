#include "analysis/stats/scales.h"

#include <numeric>
#include <queue>

#include "ops/decode.h"
#include "ops/factor.h"
#include "ops/node.h"

namespace tosaref {
namespace {

/// From one tensor to another, whose scale is `factor` times its own.
struct ScaleLink {
  ValueId to;
  double factor;
  int distance;
};

/// The factor of a RESCALE to or from a wide type. One between narrow types may stand for a
/// multiplication in the float graph.
std::optional<double> rescale_factor(const Region& region, const CheckedRegion& checked,
                                     const Node& node) {
  const auto number = [&](ValueId id) {
    const Value& value = region.values[id];
    return number_at(value.elements().data(), value.type.dtype, 0);
  };
  const ValueId multiplier = input_with(node, Role::multiplier);
  const ValueId shift = input_with(node, Role::shift);
  if (node.attributes().per_channel || !checked.is_known(multiplier) || !checked.is_known(shift) ||
      number(multiplier) <= 0 ||
      (is_narrow_integer(region.values[node.inputs[0]].type.dtype) &&
       is_narrow_integer(region.values[node.outputs[0]].type.dtype)))
    return {};
  return std::ldexp(number(multiplier), -static_cast<int>(number(shift)));
}

std::vector<std::vector<ScaleLink>> scale_links(const Region& region, const CheckedRegion& checked,
                                                const std::vector<TensorFacts>& facts) {
  std::vector<std::vector<ScaleLink>> links(region.values.size());
  for (const Node& node : region.nodes) {
    if (!is_layer(node, facts)) continue;
    const ValueId output = node.outputs.front();
    const Operator& definition = *find_operator(node.op);
    if (definition.is(Operation::rescale)) {
      // Of two scales that are as near, the one from upstream holds.
      if (const std::optional<double> factor = rescale_factor(region, checked, node)) {
        links[node.inputs[0]].push_back({output, 1 / *factor, 2});
        links[output].push_back({node.inputs[0], *factor, 3});
      }
    } else if (keeps_coding(definition) || definition.is(Operation::mean) ||
               (definition.broadcasts() &&
                (definition.is(Operation::add) || definition.is(Operation::subtract)))) {
      for (const ValueId input : tensors_like_output(region, node, facts)) {
        links[input].push_back({output, 1, 0});
        links[output].push_back({input, 1, 0});
      }
    }
  }
  return links;
}

}  // namespace

std::vector<ChannelExcerpt> channel_excerpts(const Arguments& op) {
  constexpr Index most_channels = 64;
  constexpr Index most_weights = 512;
  const DotProducts products = dot_products_of(op);
  const Factor weights(op, Role::weight, Role::weight_zero_point);
  const Operand& bias = *op.find_input(Role::bias);
  std::vector<ChannelExcerpt> excerpts;
  for (Index channel : range(std::min(products.channels, most_channels))) {
    ChannelExcerpt& excerpt =
        excerpts.emplace_back(ChannelExcerpt{.bias = bias.number(channel % bias.count())});
    const Index step = products.is_depthwise() ? products.channels : 1;
    for (Index k : range(std::min(products.length(), most_weights)))
      excerpt.weights.push_back(weights[products.weight_at({0, k * step}, 0, channel)]);
  }
  return excerpts;
}

std::optional<double> input_scale(const std::vector<ChannelExcerpt>& ours,
                                  const std::vector<ChannelExcerpt>& theirs) {
  // A smaller bias has lost too much in its rounding.
  constexpr double least_bias = 200;
  std::vector<double> scales;
  for (Index c : range(ours.size() == theirs.size() ? std::ssize(ours) : 0)) {
    const std::vector<double>& integers = ours[c].weights;
    if (std::fabs(ours[c].bias) < least_bias || integers.size() != theirs[c].weights.size())
      continue;
    const auto dot = [&](const std::vector<double>& other) {
      return std::inner_product(integers.begin(), integers.end(), other.begin(), 0.0);
    };
    const double scale = theirs[c].bias / ours[c].bias * dot(integers) / dot(theirs[c].weights);
    if (std::isfinite(scale)) scales.push_back(scale);
  }
  if (scales.size() < 2) return {};
  std::ranges::sort(scales);
  const double median = scales[scales.size() / 2];
  const auto agrees = [&](double scale) { return std::fabs(scale - median) < 0.01 * median; };
  if (4 * std::ranges::count_if(scales, agrees) < 3 * std::ssize(scales)) return {};
  return median;
}

void spread_scales(const Region& region, const CheckedRegion& checked,
                   const std::vector<TensorFacts>& facts, std::map<ValueId, double>& scales) {
  const std::vector<std::vector<ScaleLink>> links = scale_links(region, checked, facts);
  using Reach = std::tuple<int, ValueId, double>;  // how far, which tensor, and with what scale
  std::priority_queue<Reach, std::vector<Reach>, std::greater<>> queue;
  for (const auto& [id, scale] : std::exchange(scales, {})) queue.emplace(0, id, scale);
  while (!queue.empty()) {
    const auto [distance, id, scale] = queue.top();
    queue.pop();
    if (!scales.emplace(id, scale).second) continue;
    for (const ScaleLink& link : links[id])
      queue.emplace(distance + link.distance, link.to, scale * link.factor);
  }
}

}  // namespace tosaref
