#include "analysis/report/reports.h"
#include "ops/node.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

/// A loss of as many decibels is worth a look.
constexpr double notable_loss = 6;

double to_hundredths(double number) { return std::rint(100 * number) / 100; }

/// What the float graph shows of one tensor.
struct Fidelity {
  double decibels;
  double loss = 0;  ///< from the worst of the compared tensors that it is computed from
};

/// What a well-scaled first layer has at least, with weights of 8 bits if it is quantized. Its loss
/// counts from there, since against an exact input it would always have the largest.
double usual_decibels(DType dtype) {
  return is_floating_point(dtype) ? 6.0 * (format_of(dtype).fraction_bits - 1) : 36;
}

/// The same where only the arithmetic differs: the noise of one rounding to the type.
double rounding_decibels(DType dtype) {
  return std::min(
      SignalToNoise::most_decibels,
      6.0 * (is_floating_point(dtype) ? format_of(dtype).fraction_bits + 2 : bit_width(dtype)));
}

std::map<ValueId, Fidelity> fidelities_in(const Stats& stats) {
  std::map<ValueId, Fidelity> found;
  if (!stats.twin) return found;
  const PairedGraph& ours = stats.twin->ours;
  for (const auto& [id, pair] : stats.twin->pairs) {
    const SignalToNoise& noise = stats.layers.front()[ours.flow.producer[id]].noise;
    found[id] = {noise.decibels(stats.twin->fit_for(id))};
  }
  std::vector<double> arriving(ours.region.values.size(), SignalToNoise::most_decibels);
  for (const NodeId id : ours.flow.order) {
    const Node& node = ours.region.nodes[id];
    double decibels = SignalToNoise::most_decibels;
    for (const ValueId input : node.inputs) decibels = std::min(decibels, arriving[input]);
    for (const ValueId output : node.outputs) {
      const auto compared = found.find(output);
      arriving[output] = compared == found.end() ? decibels : compared->second.decibels;
      if (compared == found.end()) continue;
      const bool is_first = decibels == SignalToNoise::most_decibels;
      const auto at_first = stats.twin->is_same_graph ? rounding_decibels : usual_decibels;
      const double before = is_first ? at_first(ours.region.values[output].type.dtype) : decibels;
      compared->second.loss = std::max(before - arriving[output], 0.0);
    }
  }
  return found;
}

class StatsWriter {
 public:
  StatsWriter(const Stats& stats, const Watchdog& watchdog)
      : stats_(stats),
        bounds_(analyse_ranges(*stats.checked, {{.watchdog = watchdog}})),
        fidelities_(fidelities_in(stats)) {
    const auto worst = std::ranges::max_element(
        fidelities_, {}, [](const auto& entry) { return entry.second.loss; });
    if (worst != fidelities_.end()) worst_ = worst->first;
  }

  LayerReport write() {
    report_.title = "What the data set shows";
    report_.json = {{"format", "tosaref-stats"}, {"version", 1},
                    {"samples", stats_.samples}, {"macs", 0},
                    {"weight_bytes", 0},         {"peak_live_bytes", 0}};
    if (stats_.twin) report_.json["against"] = {};
    report_.json["layers"] = Json::array();
    for (Index region : range(std::ssize(stats_.layers))) {
      for (const NodeId node : stats_.checked->regions[region].flow.order)
        add_layer({region, node});
    }
    report_.json.update({{"macs", json_number(macs_)},
                         {"weight_bytes", json_number(weight_bytes_)},
                         {"peak_live_bytes", json_number(peak_)}});
    report_.verdict =
        fmt::format("{}. Each takes {} MACs, {} of weights, and {} of live tensors at the peak.",
                    counted(stats_.samples, "sample"), count_text(macs_), size_text(weight_bytes_),
                    size_text(peak_));
    report_.overlay_key = stats_.twin ? "loss_db" : "saturated";
    if (stats_.twin) describe_twin();
    lay_out();
    return std::move(report_);
  }

 private:
  static std::string count_text(double count) {
    if (count < 1e3) return fmt::format("{:.3g}", count);
    const int thousands = std::min(static_cast<int>(std::log10(count) / 3), 4);
    return fmt::format("{:.1f}{}", count / std::pow(1e3, thousands), " kMGT"[thousands]);
  }

  void add_layer(NodePlace place) {
    const LayerStats& found = stats_.layers[place.region][place.node];
    if (found.runs == 0) return;
    const Region& region = stats_.checked->graph.regions[place.region];
    const Node& node = region.nodes[place.node];
    const auto compared =
        place.region == 0 ? fidelities_.find(node.outputs.front()) : fidelities_.end();
    LayerReport::Tone tone = LayerReport::plain;
    if (compared != fidelities_.end()) {
      const bool is_worst = compared->first == worst_;
      tone = compared->second.loss < notable_loss ? LayerReport::good
             : is_worst                           ? LayerReport::bad
                                                  : LayerReport::doubtful;
    }
    Json& layer = report_.add_layer(region, place.node, tone, !is_of(node.op, Family::movement));

    const auto samples = static_cast<double>(stats_.samples);
    const Distribution& values = found.values;
    const auto share = [&](Index count) {
      return static_cast<double>(count) / static_cast<double>(values.elements);
    };
    layer.update({{"macs", json_number(found.macs / samples)},
                  {"weight_bytes", json_number(found.weight_bytes)},
                  {"input_bytes", json_number(found.input_bytes / samples)},
                  {"output_bytes", json_number(found.output_bytes / samples)},
                  {"range", json_of(values.range)},
                  {"zeros", share(values.zeros)},
                  {"saturated", share(values.saturated)},
                  {"not_finite", share(values.not_finite)},
                  {"histogram",
                   {{"least", json_number(-values.reach())},
                    {"bin_width", json_number(2 * values.reach() / Distribution::bins)},
                    {"counts", values.histogram}}}});
    if (place.region == 0) layer["live_bytes"] = json_number(found.live_bytes);
    add_widths(layer, bounds_[place.region][place.node].accumulator, found.sums);
    macs_ += found.macs / samples;
    weight_bytes_ += found.weight_bytes;
    peak_ = std::max(peak_, found.live_bytes);

    if (compared == fidelities_.end()) return;
    constexpr std::array evidence{"name", "location", "structure"};
    const SignalToNoise::Fit fit = stats_.twin->fit_for(compared->first);
    const Counterpart& pair = stats_.twin->pairs.at(compared->first);
    layer.update({{"counterpart", stats_.twin->float_region().values[pair.id].name},
                  {"paired_by", evidence[pair.evidence]},
                  {"scale", stats_.twin->known_scale(compared->first) * found.noise.scale(fit)},
                  {"scale_is_fitted", fit != SignalToNoise::Fit::nothing},
                  {"snr_db", to_hundredths(compared->second.decibels)},
                  {"loss_db", to_hundredths(compared->second.loss)}});
  }

  void describe_twin() {
    const FloatTwin& twin = *stats_.twin;
    const Region& main = twin.ours.region;
    constexpr std::array sources{"given", "implied", "fitted"};
    Json inputs = Json::array();
    for (const auto& [input, scale, source] : twin.input_scales) {
      const ValueId id = main.inputs[input];
      const double zero_point = twin.ours.facts[id].coding.zero_point.value_or(0);
      inputs.push_back({{"name", main.values[id].name},
                        {"scale", scale},
                        {"zero_point", json_number(zero_point)},
                        {"scale_is", sources[source]}});
      report_.notes.push_back(
          fmt::format("The float graph gets {} with the zero point {} and the {} scale {:.4g}.",
                      quote(main.values[id].name), zero_point, sources[source], scale));
    }
    std::vector<std::string> unpaired;
    for (ValueId id = 0; id < std::ssize(main.values); ++id) {
      if (twin.ours.is_comparable(id) && !twin.pairs.contains(id))
        unpaired.push_back(main.values[id].name);
    }
    report_.notes.push_back(fmt::format("{} paired. Without a counterpart: {}.",
                                        counted(std::ssize(twin.pairs), "tensor"),
                                        quote_list(unpaired)));
    report_.json["against"] = {{"inputs", inputs},
                               {"unpaired", unpaired},
                               {"worst", worst_ ? Json(main.values[*worst_].name) : Json()}};
    if (twin.is_same_graph)
      report_.notes.back() = "The ratios are against the same graph in tosaref's own arithmetic.";
    if (std::ssize(unpaired) > std::ssize(twin.pairs))
      report_.notes.emplace_back(
          "Most tensors have none. Is the other graph the same network, in floats?");
    if (!worst_ || std::ssize(unpaired) > std::ssize(twin.pairs)) return;

    const Fidelity& worst = fidelities_.at(*worst_);
    report_.notes.push_back(report_.verdict);
    for (const ValueId id : main.outputs) {
      ValueId last = id;
      while (!fidelities_.contains(last) && twin.ours.flow.producer[last] != no_node &&
             is_of(main.nodes[twin.ours.flow.producer[last]].op, Family::movement))
        last = main.nodes[twin.ours.flow.producer[last]].inputs.front();
      if (fidelities_.contains(last))
        report_.notes.push_back(fmt::format("Output {} has a ratio of {:.1f} dB.",
                                            quote(main.values[id].name),
                                            fidelities_.at(last).decibels));
    }
    report_.tone = worst.loss < notable_loss ? LayerReport::good : LayerReport::doubtful;
    report_.verdict = fmt::format(
        "The largest loss is at {} {}: {:.1f} dB, to a signal-to-noise ratio of {:.1f} dB.",
        main.nodes[twin.ours.flow.producer[*worst_]].op, quote(main.values[*worst_].name),
        worst.loss, worst.decibels);
    if (worst.loss == 0) report_.verdict = "No layer has a loss.";
  }

  void lay_out() {
    const auto unless_zero = [](auto text) {
      return [text](double number) { return number == 0 ? std::string() : text(number); };
    };
    const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
    const auto decibels = [](double number) { return fmt::format("{:.1f}", number); };
    report_.columns = {text_column("Operator", "operator"),
                       text_column("Tensor", "tensor"),
                       number_column("MACs", "macs", unless_zero(count_text)),
                       number_column("Weights", "weight_bytes", unless_zero(size_text)),
                       number_column("Output", "output_bytes", size_text),
                       number_column("Live", "live_bytes", size_text),
                       range_column("Range", "range"),
                       number_column("Zeros", "zeros", percent),
                       number_column("Saturated", "saturated", percent),
                       number_column("Bits", "bits"),
                       number_column("Reached", "reached_bits"),
                       number_column("SNR", "snr_db", decibels),
                       number_column("Loss", "loss_db", decibels)};
    report_.plots = {{"Signal-to-noise ratio",
                      "In dB, against the float graph. The loss is from the layer's own inputs.",
                      {{"snr_db", "ratio"}, {"loss_db", "loss"}}},
                     {"Zeros and saturation",
                      "The share of each tensor's elements.",
                      {{"zeros", "zeros"}, {"saturated", "saturated"}}},
                     width_plot(),
                     {"Work", "Multiply-accumulates for each sample.", {{"macs", "MACs"}}},
                     {"Memory",
                      "In bytes.",
                      {{"live_bytes", "live tensors"}, {"weight_bytes", "the layer's weights"}}}};
  }

  const Stats& stats_;
  GraphBounds bounds_;
  std::map<ValueId, Fidelity> fidelities_;
  std::optional<ValueId> worst_;
  LayerReport report_;
  double macs_ = 0;
  double weight_bytes_ = 0;
  double peak_ = 0;
};

}  // namespace

LayerReport stats_report(const Stats& stats, const Watchdog& watchdog) {
  return StatsWriter(stats, watchdog).write();
}

}  // namespace tosaref
