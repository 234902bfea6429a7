#include "analysis/stats/pairing.h"

#include <list>

#include "core/random.h"
#include "ops/node.h"
#include "ops/node_operands.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

constexpr Index excerpt_size = 2048;
/// Below it the values say nothing of which of several operators is the counterpart.
constexpr double least_convincing_decibels = 3;

std::vector<double> excerpt_of(const Tensor& tensor, const Coding& coding) {
  const Index count = tensor.type.shape.count();
  Random random(count);
  std::vector<double> numbers;
  for (Index i : range(std::min(count, excerpt_size))) {
    const Index at = count <= excerpt_size ? i : random.between(0, count - 1);
    numbers.push_back(number_at(tensor, at, coding.is_unsigned) - coding.zero_point.value_or(0));
  }
  return numbers;
}

/// The products with constant weights, in run order. They are the landmarks of both graphs.
std::vector<NodeId> weighted_layers(const PairedGraph& graph) {
  std::vector<NodeId> layers;
  std::ranges::copy_if(graph.flow.order, std::back_inserter(layers), [&](NodeId id) {
    const Node& node = graph.region.nodes[id];
    return is_of(node.op, Family::product) && !find_operator(node.op)->takes(Role::scale) &&
           is_layer(node, graph.facts) && graph.facts[input_with(node, Role::weight)].is_fixed;
  });
  return layers;
}

/// Quantizing a weight keeps its sign, whatever its channel's scale.
bool have_same_signs(const std::vector<double>& a, const std::vector<double>& b) {
  Index agreeing = 0;
  Index opposed = 0;
  for (Index i : range(std::ssize(a))) {
    agreeing += a[i] * b[i] > 0 ? 1 : 0;
    opposed += a[i] * b[i] < 0 ? 1 : 0;
  }
  return agreeing > 20 * opposed;
}

bool have_one_location(const Node& a, const Node& b) {
  return !a.location.empty() && a.location == b.location && a.location != "loc(unknown)";
}

/// By NodeId: the number that a weighted layer shares with its match, from 1. Else 0.
struct Landmarks {
  std::vector<Index> ours;
  std::vector<Index> theirs;
  std::vector<std::pair<NodeId, NodeId>> matches;
};

Landmarks match_layers(const PairedGraph& ours, const Excerpts& our_excerpts,
                       const PairedGraph& floats, const Excerpts& their_excerpts) {
  const auto sizes = [](const Region& region, const Node& node) {
    return std::pair(region.values[input_with(node, Role::weight)].type.shape.count(),
                     region.values[node.outputs.front()].type.shape.count());
  };
  std::map<std::pair<Index, Index>, std::list<NodeId>> unmatched;
  for (const NodeId id : weighted_layers(floats))
    unmatched[sizes(floats.region, floats.region.nodes[id])].push_back(id);

  Landmarks marks{std::vector<Index>(ours.region.nodes.size()),
                  std::vector<Index>(floats.region.nodes.size())};
  Index number = 0;
  for (const NodeId id : weighted_layers(ours)) {
    const Node& node = ours.region.nodes[id];
    std::list<NodeId>& alike = unmatched[sizes(ours.region, node)];
    if (alike.empty()) continue;
    auto match = std::ranges::find_if(alike, [&](NodeId other) {
      return have_same_signs(
          our_excerpts.tensors[input_with(node, Role::weight)],
          their_excerpts.tensors[input_with(floats.region.nodes[other], Role::weight)]);
    });
    if (match == alike.end())
      match = std::ranges::find_if(
          alike, [&](NodeId other) { return have_one_location(node, floats.region.nodes[other]); });
    if (match == alike.end()) match = alike.begin();
    marks.ours[id] = marks.theirs[*match] = ++number;
    marks.matches.emplace_back(id, *match);
    alike.erase(match);
  }
  return marks;
}

/// Where a tensor stands in its graph.
struct Position {
  Index stage = 0;  ///< the last landmark that it depends on
  /// The operator that has computed it, before any rescaling, clamping or movement.
  NodeId core = no_node;
  /// The same before any function of it alone, such as a batch norm that is not folded.
  NodeId origin = no_node;
};

std::vector<Position> positions_in(const PairedGraph& graph, const std::vector<Index>& landmarks) {
  std::vector<Position> positions(graph.region.values.size());
  for (const NodeId id : graph.flow.order) {
    const Node& node = graph.region.nodes[id];
    Position position{landmarks[id], id, id};
    std::vector<ValueId> varying;
    for (const ValueId input : node.inputs) {
      position.stage = std::max(position.stage, landmarks[id] > 0 ? 0 : positions[input].stage);
      if (!graph.facts[input].is_fixed) varying.push_back(input);
    }
    const bool only_converts = is_of(node.op, Family::movement) ||
                               is_of(node.op, Operation::rescale) ||
                               is_of(node.op, Operation::cast) || is_of(node.op, Operation::clip);
    if (only_converts && varying.size() == 1) position.core = positions[varying.front()].core;
    if (varying.size() == 1 && (only_converts || is_of(node.op, Family::elementwise)))
      position.origin = positions[varying.front()].origin;
    for (const ValueId output : node.outputs) positions[output] = position;
  }
  return positions;
}

/// Arithmetic with constants cannot win back much of what a tensor has lost. Where it seems to, the
/// tensor has no true counterpart, as before a batch norm that the other graph has folded.
void drop_recovered(const PairedGraph& graph, std::map<ValueId, Counterpart>& pairs) {
  constexpr double most_regained = 20;
  std::vector<double> later(graph.region.values.size(), -unbounded);
  for (auto id = graph.flow.order.rbegin(); id != graph.flow.order.rend(); ++id) {
    const Node& node = graph.region.nodes[*id];
    if (!is_layer(node, graph.facts)) continue;
    const ValueId output = node.outputs.front();
    if (const auto pair = pairs.find(output); pair != pairs.end()) {
      const double own = pair->second.decibels;
      if (later[output] > own + most_regained) pairs.erase(pair);
      later[output] = std::max(later[output], own);
    }
    const auto varies = [&](ValueId input) { return !graph.facts[input].is_fixed; };
    const bool is_arithmetic = is_of(node.op, Operation::add) ||
                               is_of(node.op, Operation::subtract) ||
                               is_of(node.op, Operation::multiply);
    if (std::ranges::count_if(node.inputs, varies) == 1 &&
        (is_of(node.op, Family::movement) ||
         (is_arithmetic && is_of(node.op, Family::elementwise))))
      later[*std::ranges::find_if(node.inputs, varies)] = later[output];
  }
}

}  // namespace

PairedGraph::PairedGraph(const CheckedGraph& graph)
    : region(graph.graph.regions.front()),
      checked(graph.regions.front()),
      flow(checked.flow),
      facts(tensor_facts(region, checked)) {}

bool PairedGraph::is_comparable(ValueId id) const {
  if (flow.producer[id] == no_node) return false;
  const Node& node = region.nodes[flow.producer[id]];
  const DType dtype = region.values[id].type.dtype;
  if (!is_layer(node, facts) || node.outputs.front() != id || is_of(node.op, Family::movement))
    return false;
  // On its way to an ADD, a product's result may never be narrow.
  const NodeId before =
      is_of(node.op, Operation::rescale) ? flow.producer[node.inputs.front()] : no_node;
  return is_floating_point(dtype) || is_narrow_integer(dtype) ||
         (before != no_node && is_of(region.nodes[before].op, Family::product));
}

SignalToNoise::Fit PairedGraph::fit_for(ValueId id) const {
  if (!facts[id].is_quantized) return SignalToNoise::Fit::nothing;
  const bool has_zero = facts[id].coding.zero_point || region.values[id].type.dtype == DType::Int16;
  return has_zero ? SignalToNoise::Fit::scale : SignalToNoise::Fit::scale_and_offset;
}

Excerpts excerpts_of(const PairedGraph& graph, Session& session, std::span<const Tensor> inputs) {
  Excerpts excerpts;
  excerpts.tensors.resize(graph.region.values.size());
  session.reset_variables();
  session.run(inputs, [&](const FinishedStep& step) {
    if (step.region.name != graph.region.name) return;
    const Node& node = step.region.nodes[step.nodes.front()];
    if (!is_layer(node, graph.facts)) return;
    std::vector<ValueId> ids{node.outputs.front()};
    if (is_of(node.op, Family::product)) ids.push_back(input_with(node, Role::weight));
    if (find_operator(node.op)->takes(Role::bias)) {
      const NodeOperands operands(step.region, node, step.tensors(node.inputs));
      excerpts.channels[step.nodes.front()] = channel_excerpts(operands.arguments());
    }
    const std::vector<Tensor> tensors = step.tensors(ids);
    for (Index i : range(std::ssize(ids)))
      excerpts.tensors[ids[i]] = excerpt_of(tensors[i], graph.facts[ids[i]].coding);
  });
  return excerpts;
}

Pairing::Pairing(const PairedGraph& ours, Excerpts excerpts, const PairedGraph& floats,
                 const Excerpts& theirs)
    : ours_(ours), excerpts_(std::move(excerpts)) {
  const Landmarks marks = match_layers(ours, excerpts_, floats, theirs);
  for (const auto& [mine, other] : marks.matches) {
    const ValueId input = ours.region.nodes[mine].inputs.front();
    if (!is_narrow_integer(ours.region.values[input].type.dtype) ||
        !excerpts_.channels.contains(mine) || !theirs.channels.contains(other))
      continue;
    if (const auto scale = input_scale(excerpts_.channels[mine], theirs.channels.at(other)))
      scales.emplace(input, *scale);
  }
  spread_scales(ours.region, ours.checked, ours.facts, scales);

  const std::vector<Position> our_positions = positions_in(ours, marks.ours);
  const std::vector<Position> their_positions = positions_in(floats, marks.theirs);
  std::map<std::pair<Index, Index>, std::vector<ValueId>> by_stage_and_size;
  for (ValueId id = 0; id < std::ssize(theirs.tensors); ++id) {
    const TensorType& type = floats.region.values[id].type;
    if (floats.flow.producer[id] != no_node && !floats.facts[id].is_fixed &&
        !theirs.tensors[id].empty() && is_floating_point(type.dtype))
      by_stage_and_size[{their_positions[id].stage, type.shape.count()}].push_back(id);
  }
  const auto have_like_cores = [&](NodeId a, NodeId b) {
    if (a == no_node || b == no_node) return a == b;
    if (marks.ours[a] > 0 || marks.theirs[b] > 0) return marks.ours[a] == marks.theirs[b];
    // A table stands for any function, and a SELECT or a mean may be spelt otherwise there.
    const Op op = ours.region.nodes[a].op;
    return op == floats.region.nodes[b].op || is_of(op, Operation::look_up) ||
           is_of(op, Operation::select) || is_of(op, Operation::mean) ||
           is_of(floats.region.nodes[b].op, Operation::mean);
  };

  for (ValueId id = 0; id < std::ssize(excerpts_.tensors); ++id) {
    if (!ours.is_comparable(id)) continue;
    const Value& value = ours.region.values[id];
    Choice& choice = choices_[id];
    for (const ValueId other :
         by_stage_and_size[{our_positions[id].stage, value.type.shape.count()}]) {
      if (floats.region.values[other].name == value.name) {
        choice = {{{other, Counterpart::by_name}}};
        break;
      }
      const bool shares_location =
          have_one_location(ours.region.nodes[ours.flow.producer[id]],
                            floats.region.nodes[floats.flow.producer[other]]);
      const NodeId core = their_positions[other].core;
      const NodeId origin = their_positions[other].origin;
      const bool is_of_match = our_positions[id].origin != no_node && origin != no_node &&
                               marks.theirs[origin] > 0 &&
                               marks.theirs[origin] == marks.ours[our_positions[id].origin];
      if (!shares_location && !is_of_match && !have_like_cores(our_positions[id].core, core))
        continue;
      choice.candidates.push_back(
          {other, shares_location ? Counterpart::by_location : Counterpart::by_structure});
      choice.is_one_layer &= origin == their_positions[choice.candidates.front().id].origin;
    }
  }
}

std::map<ValueId, Counterpart> Pairing::choose(const Excerpts& theirs) const {
  std::map<ValueId, Counterpart> chosen;
  for (const auto& [id, choice] : choices_) {
    const auto decibels = [&](ValueId other, double scale, SignalToNoise::Fit fit) {
      SignalToNoise noise;
      for (Index i : range(std::ssize(excerpts_.tensors[id])))
        noise.add(scale * excerpts_.tensors[id][i], theirs.tensors[other][i]);
      return noise.decibels(fit);
    };
    std::optional<Counterpart> best;
    double best_score = -unbounded;
    for (Counterpart candidate : choice.candidates) {
      candidate.decibels = decibels(candidate.id, 1, ours_.fit_for(id));
      // Of tensors that differ only in their scale, such as a sum and its mean, the known one
      // decides.
      const double bonus =
          scales.contains(id)
              ? decibels(candidate.id, scales.at(id), SignalToNoise::Fit::nothing) / 100
              : 0;
      if (candidate.decibels + bonus > best_score)
        std::tie(best, best_score) = std::pair(candidate, candidate.decibels + bonus);
    }
    if (best && (choice.is_one_layer || best->decibels >= least_convincing_decibels))
      chosen[id] = *best;
  }
  drop_recovered(ours_, chosen);
  return chosen;
}

}  // namespace tosaref
