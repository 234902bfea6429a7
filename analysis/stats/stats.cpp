#include "analysis/stats/stats.h"

#include <mutex>

#include "analysis/reached_sums.h"
#include "ops/decode.h"
#include "ops/node.h"
#include "ops/node_operands.h"
#include "quant/float_environment.h"
#include "quant/number_format.h"
#include "quant/tensor_values.h"
#include "reference_model/check/check.h"
#include "reference_model/profile.h"

namespace tosaref {
namespace {

/// The ends of the type, or a CLAMP's own.
Interval saturation_limits(const Node& node, DType dtype, const Coding& coding) {
  if (dtype == DType::Bool || is_block_scaled(dtype)) return {-unbounded, unbounded};
  if (is_of(node.op, Operation::clip)) {
    const Attributes& bounds = node.attributes();
    return {number_at(bounds.min_val.data(), dtype, 0), number_at(bounds.max_val.data(), dtype, 0)};
  }
  const NumberFormat format = format_of(dtype);
  return coding.is_unsigned ? Interval{0, format.highest - format.lowest}
                            : Interval{format.lowest, format.highest};
}

/// The bytes of the main region's tensors that a later node still needs. Constants do not count,
/// and no operator works in place.
class LiveMemory {
 public:
  LiveMemory(const Region& main, const std::vector<TensorFacts>& facts)
      : uses_(main.values.size()) {
    for (const Node& node : main.nodes) {
      for (const ValueId id : node.inputs) uses_[id] += is_layer(node, facts) ? 1 : 0;
    }
    for (const ValueId id : main.outputs) ++uses_[id];
    for (ValueId id = 0; id < std::ssize(main.values); ++id) {
      const Value& value = main.values[id];
      const bool is_input = std::ranges::count(main.inputs, id) > 0 && uses_[id] > 0;
      if (value.is_variable || is_input) bytes_ += stored_bytes(value.type);
      if (value.is_variable || facts[id].is_fixed) uses_[id] = for_ever;
    }
  }

  /// While the node runs.
  double during(const Region& main, const Node& node) {
    for (const ValueId id : node.outputs)
      bytes_ += uses_[id] == for_ever ? 0 : stored_bytes(main.values[id].type);
    const double peak = bytes_;
    for (const ValueId id : node.outputs)
      bytes_ -= uses_[id] == 0 ? stored_bytes(main.values[id].type) : 0;
    for (const ValueId id : node.inputs) {
      if (uses_[id] == for_ever) continue;
      if (--uses_[id] == 0) bytes_ -= stored_bytes(main.values[id].type);
    }
    return peak;
  }

 private:
  static constexpr Index for_ever = -1;

  std::vector<Index> uses_;
  double bytes_ = 0;
};

void operator+=(LayerStats& total, const LayerStats& run) {
  total.runs += run.runs;
  total.macs += run.macs;
  total.weight_bytes = run.weight_bytes;
  total.input_bytes += run.input_bytes;
  total.output_bytes += run.output_bytes;
  total.live_bytes = std::max(total.live_bytes, run.live_bytes);
  total.values += run.values;
  total.sums |= run.sums;
  total.noise += run.noise;
}

class Collector {
 public:
  Collector(Stats& stats, const StatsOptions& options, bool is_sequence)
      : stats_(stats), options_(options), is_sequence_(is_sequence) {
    const CheckedGraph& checked = *stats.checked;
    for (const Region& region : checked.graph.regions) {
      facts_.push_back(tensor_facts(region, checked.regions[checked.index_of(region)]));
      stats.layers.emplace_back(region.nodes.size());
    }
  }

  Observer observer_for(Index number, Index job, std::span<const Tensor> inputs,
                        const Watchdog& watchdog) {
    const auto sample = std::make_shared<Sample>(Sample{number, inputs, watchdog});
    if (stats_.twin) {
      Session& session = float_session(job);
      session.set_watchdog(watchdog);
      if (!is_sequence_) session.reset_variables();
      sample->counterparts = stats_.twin->counterparts_in(session, inputs);
    }
    return [this, sample](const FinishedStep& step) { observe(step, *sample); };
  }

 private:
  struct Sample {
    Index number;
    std::span<const Tensor> inputs;
    Watchdog watchdog;
    std::map<ValueId, Tensor> counterparts;
    std::optional<LiveMemory> memory;
  };

  Session& float_session(Index job) {
    const std::lock_guard lock(mutex_);
    if (!float_sessions_.contains(job)) float_sessions_.emplace(job, stats_.twin->new_session());
    return float_sessions_.at(job);
  }

  static void count_bytes(const FinishedStep& step, const Node& node,
                          const std::vector<TensorFacts>& facts, LayerStats& layer) {
    const std::vector<Argument>& arguments = find_operator(node.op)->inputs;
    for (Index i : range(std::ssize(node.inputs))) {
      const TensorType& type = step.region.values[node.inputs[i]].type;
      if (!facts[node.inputs[i]].is_fixed) {
        layer.input_bytes += stored_bytes(type);
      } else if (!is_parameter(argument_at(arguments, i, std::ssize(node.inputs)).role)) {
        layer.weight_bytes += stored_bytes(type);
      }
    }
    for (const ValueId id : node.outputs)
      layer.output_bytes += stored_bytes(step.region.values[id].type);
  }

  static SignalToNoise noise_between(const Tensor& ours, const Coding& coding, double scale,
                                     const Tensor& reference) {
    SignalToNoise noise;
    const double zero = coding.zero_point.value_or(0);
    const bool is_coded = !is_floating_point(reference.type.dtype);
    for (Index i : range(std::min(ours.type.shape.count(), reference.type.shape.count())))
      noise.add(
          scale * (number_at(ours, i, coding.is_unsigned) - zero),
          is_coded ? number_at(reference, i, coding.is_unsigned) - zero : number_at(reference, i));
    return noise;
  }

  void observe(const FinishedStep& step, Sample& sample) {
    const Index region = stats_.checked->index_of(*stats_.checked->find_region(step.region.name));
    const std::vector<TensorFacts>& facts = facts_[region];
    const Node& node = step.region.nodes[step.nodes.front()];
    if (!is_layer(node, facts)) return;

    LayerStats layer{.runs = 1, .macs = macs_of(step, node)};
    count_bytes(step, node, facts, layer);
    if (region == 0) {
      if (!sample.memory) sample.memory.emplace(step.region, facts);
      layer.live_bytes = sample.memory->during(step.region, node);
    }
    if (has_dot_products(*find_operator(node.op))) {
      const NodeOperands operands(step.region, node, step.tensors(node.inputs));
      if (sums_integers(operands.arguments()))
        layer.sums = reached_sums(operands.arguments(), sample.watchdog).range;
    }
    const ValueId id = node.outputs.front();
    const Tensor output = step.tensor(id);
    const Coding& coding = facts[id].coding;
    if (options_.measures_values)
      layer.values = {output, coding, saturation_limits(node, output.type.dtype, coding)};
    if (region == 0 && sample.counterparts.contains(id))
      layer.noise =
          noise_between(output, coding, stats_.twin->known_scale(id), sample.counterparts[id]);

    const std::lock_guard lock(mutex_);
    stats_.layers[region][step.nodes.front()] += layer;
    if (!layer.sums.is_empty()) keep_if_widest(bits_for(layer.sums), sample);
  }

  void keep_if_widest(int bits, const Sample& sample) {
    auto& widest = stats_.widest_sum;
    if (bits < widest.bits || (bits == widest.bits && sample.number >= widest.sample)) return;
    widest = {bits, sample.number};
    for (const Tensor& input : sample.inputs) widest.inputs.push_back(input.copy());
  }

  Stats& stats_;
  const StatsOptions& options_;
  bool is_sequence_;
  std::vector<std::vector<TensorFacts>> facts_;  ///< by region
  std::map<Index, Session> float_sessions_;      ///< by job
  std::mutex mutex_;
};

}  // namespace

Model float_model(Graph graph, Options options) {
  options.offered = all_features;
  options.outputs.clear();
  options.single_step = true;
  options.datapath.reset();
  options.replacements.clear();
  return Model(std::move(graph), std::move(options));
}

Stats measure_stats(const Model& model, Batch batch, const StatsOptions& options) {
  const DefaultFloatEnvironment rounding;
  Stats stats{batch.count};
  try {
    const std::vector<Tensor> first = batch.read(0);
    InputShapes shapes;
    for (const Value* input : model.inputs()) shapes[input->name] = first[shapes.size()].type.shape;
    const Model shaped = model.is_generic() ? model.specialised(shapes) : model;
    stats.checked =
        std::make_shared<const CheckedGraph>(check_graph(shaped.graph(), model.options()));
    if (options.against) {
      stats.twin = std::make_shared<const FloatTwin>(shaped, *stats.checked, *options.against,
                                                     first, options.input_scales, batch.watchdog);
    } else if (options.measures_values &&
               (model.options().datapath || !model.options().replacements.empty())) {
      stats.twin = std::make_shared<const FloatTwin>(*stats.checked,
                                                     float_model(model.graph(), model.options()));
    }
  } catch (const Failure& failure) {
    // A float graph that does not suit is no fault of the sample's.
    if (stats.checked && failure.verdict() == Verdict::not_run) throw;
    throw SampleFailure(failure, 0);
  }
  Collector collector(stats, options, batch.is_sequence);
  batch.observe = [&](Index sample, Index job, std::span<const Tensor> inputs,
                      const Watchdog& watchdog) {
    return collector.observer_for(sample, job, inputs, watchdog);
  };
  stats.overflows = run_batch(model, batch);
  return stats;
}

}  // namespace tosaref
