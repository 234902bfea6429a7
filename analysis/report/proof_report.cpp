#include "analysis/report/reports.h"
#include "schema/report/report.h"

namespace tosaref {
namespace {

constexpr Index most_doubts_shown = 20;

std::string bounds_text(const Condition& condition) {
  if (!condition.has_bounds) return std::string(condition.subject);
  const std::string found =
      fmt::format("{} may be {}{}", condition.subject, to_string(condition.found),
                  condition.grid.count() > 1 ? " where it is worst" : "");
  if (condition.forbids_zero) return found + ", and must not be 0";
  if (condition.found.has_nan && !condition.allowed.has_nan) return found + ", and must not be NaN";
  return fmt::format("{}, and must be in {}: a margin of {:.10g}", found,
                     to_string(condition.allowed), condition.margin());
}

class ProofWriter {
 public:
  ProofWriter(const Proof& proof, const Stats* data) : proof_(proof), data_(data) {
    for (const Proof::Settlement& doubt : proof.doubts)
      doubts_[{doubt.place.region, doubt.place.node}].push_back(&doubt);
  }

  LayerReport write(const std::string& test) {
    constexpr std::array verdicts{"proven", "counterexample", "undecided"};
    report_.title = "Can any input break the graph?";
    report_.json = {
        {"format", "tosaref-proof"}, {"version", 1}, {"verdict", verdicts[proof_.verdict()]}};
    describe_question();
    if (proof_.counterexample) {
      report_.json["counterexample"] = {
          {"test", test.empty() ? Json() : Json(test)},
          {"runs", proof_.counterexample->runs},
          {"diagnostics",
           Json::parse(report_json(proof_.counterexample->diagnostics))["diagnostics"]}};
    }
    report_.json["layers"] = Json::array();
    for (Index region : range(std::ssize(proof_.bounds))) {
      for (const NodeId node : proof_.checked->regions[region].flow.order)
        add_layer({region, node});
    }
    if (widest_ > 0)
      report_.notes.push_back(
          fmt::format("Accumulators of {} bits are enough for every integer sum.", widest_));
    if (leaves_ranges_)
      report_.notes.emplace_back(
          "The data set does not keep to these ranges, and so passes some bounds.");
    conclude(test);

    report_.columns = {text_column("Operator", "operator"),
                       text_column("Tensor", "tensor"),
                       text_column("Status", "status"),
                       range_column("Result", "range"),
                       range_column("Sums", "sums"),
                       number_column("Bits", "bits"),
                       number_column("Reached", "reached_bits")};
    report_.plots = {width_plot(),
                     {"Width of each result",
                      "The bits that the integers of each tensor can need.",
                      {{"result_bits", "proven"}}}};
    report_.overlay_key = "bits";
    return std::move(report_);
  }

 private:
  void describe_question() {
    const Region& main = proof_.checked->graph.regions.front();
    Json& inputs = report_.json["inputs"] = Json::array();
    for (const Value* input : values_of(main, main.inputs)) {
      const Interval& values = proof_.inputs[inputs.size()];
      inputs.push_back({{"name", input->name},
                        {"type", to_string(input->type.dtype)},
                        {"shape", std::vector<Index>(input->type.shape)},
                        {"range", json_of(values)}});
      report_.notes.push_back(fmt::format("Input {}, {}, ranges over {}.", quote(input->name),
                                          input->type, to_string(values)));
    }
    if (proof_.accumulator_bits > 0) report_.json["accumulator_bits"] = proof_.accumulator_bits;
    if (data_ != nullptr) report_.json["samples"] = data_->samples;
  }

  [[nodiscard]] bool is_broken(NodePlace place, const Rule& rule) const {
    if (!proof_.counterexample) return false;
    const Diagnostic& breach = proof_.counterexample->diagnostics.front();
    const Region& region = proof_.checked->graph.regions[place.region];
    return breach.site && breach.site->region == region.name && breach.site->node == place.node &&
           breach.rule == full_name(rule.name, region.nodes[place.node].op);
  }

  Json condition_json(NodePlace place, const Condition& condition, LayerReport::Tone& tone) {
    const Region& region = proof_.checked->graph.regions[place.region];
    const Node& node = region.nodes[place.node];
    const std::string rule = full_name(condition.rule->name, node.op);
    Json json{{"rule", rule}, {"status", "proven"}, {"subject", condition.subject}};
    if (condition.has_bounds) {
      json["found"] = json_of(condition.found);
      json["allowed"] = json_of(condition.allowed);
      json["forbids_zero"] = condition.forbids_zero;
      json["margin"] = json_number(condition.margin());
    }
    ++conditions_;
    for (const Proof::Settlement* doubt : doubts_[{place.region, place.node}]) {
      if (doubt->condition.rule != condition.rule || doubt->condition.subject != condition.subject)
        continue;
      if (!doubt->is_open()) {
        json["inputs_tried"] = json_number(doubt->inputs_tried);
        continue;
      }
      const bool breaks = is_broken(place, *condition.rule);
      json["status"] = breaks ? "broken" : "open";
      tone = std::max(tone, breaks ? LayerReport::bad : LayerReport::doubtful);
      const Value& tensor =
          region.values[(node.outputs.empty() ? node.inputs : node.outputs).front()];
      std::string line =
          fmt::format("Open: {} at {}: {}.", rule, quote(tensor.name), bounds_text(condition));
      if (std::isfinite(doubt->nearest_margin) && !proof_.counterexample) {
        json["nearest_margin"] = json_number(doubt->nearest_margin);
        line += fmt::format(" The least margin in a run was {:.10g}.", doubt->nearest_margin);
      }
      if (!breaks) open_.push_back(line);
    }
    return json;
  }

  void add_layer(NodePlace place) {
    const Region& region = proof_.checked->graph.regions[place.region];
    const NodeBounds& bounds = proof_.bounds[place.region][place.node];
    if (bounds.result.is_empty() && bounds.conditions.empty()) return;
    LayerReport::Tone tone = bounds.conditions.empty() ? LayerReport::plain : LayerReport::good;
    Json conditions = Json::array();
    for (const Condition& each : bounds.conditions)
      conditions.push_back(condition_json(place, each, tone));

    const bool is_listed = !bounds.accumulator.is_empty() || tone > LayerReport::good;
    Json& layer = report_.add_layer(region, place.node, tone, is_listed);
    constexpr std::array statuses{"", "proven", "open", "broken"};
    if (tone != LayerReport::plain) layer["status"] = statuses[tone];
    layer["range"] = json_of(bounds.result);
    if (!bounds.result.is_empty() &&
        !is_floating_point(parse_dtype(layer["type"].get<std::string>())))
      layer["result_bits"] = bits_for(bounds.result);
    const Interval reached =
        data_ != nullptr ? data_->layers[place.region][place.node].sums : Interval{};
    add_widths(layer, bounds.accumulator, reached);
    leaves_ranges_ |= !bounds.accumulator.covers(reached);
    widest_ = std::max(widest_, layer.value("bits", 0));
    layer["conditions"] = std::move(conditions);
  }

  void conclude(const std::string& test) {
    const Index open = std::ssize(open_);
    report_.notes.insert(report_.notes.end(), open_.begin(),
                         open_.begin() + std::min(open, most_doubts_shown));
    if (open > most_doubts_shown)
      report_.notes.push_back(
          fmt::format("... and {} more; --json lists all.", open - most_doubts_shown));

    if (proof_.verdict() == Proof::proven) {
      report_.tone = LayerReport::good;
      const std::string narrow =
          fmt::format(", with accumulators of {} bits", proof_.accumulator_bits);
      report_.verdict =
          fmt::format("Proven: no input can break a REQUIRE{}. {} on data.",
                      proof_.accumulator_bits > 0 ? narrow : "",
                      conditions_ == 1 ? "1 condition depends"
                                       : fmt::format("{} conditions depend", conditions_));
    } else if (proof_.verdict() == Proof::undecided) {
      report_.tone = LayerReport::doubtful;
      report_.verdict =
          fmt::format("Undecided: {} of {} may fail, and no input is known that does it.", open,
                      counted(conditions_, "condition"));
    } else {
      const Counterexample& example = *proof_.counterexample;
      std::string breach = to_string(example.diagnostics.front());
      breach.pop_back();
      report_.notes.push_back(breach);
      report_.tone = LayerReport::bad;
      report_.verdict = fmt::format(
          "Counterexample: an input breaks {}{}.", example.diagnostics.front().rule,
          example.runs > 1 ? fmt::format(", when it is run {} times", example.runs) : "");
      if (!test.empty()) report_.verdict += fmt::format(" It is saved as {}", printable(test));
    }
  }

  const Proof& proof_;
  const Stats* data_;
  std::map<std::pair<Index, NodeId>, std::vector<const Proof::Settlement*>> doubts_;
  LayerReport report_;
  std::vector<std::string> open_;
  Index conditions_ = 0;
  int widest_ = 0;
  bool leaves_ranges_ = false;
};

}  // namespace

void add_widths(Json& layer, const Interval& proven, const Interval& reached) {
  if (!proven.is_empty()) layer.update({{"sums", json_of(proven)}, {"bits", bits_for(proven)}});
  if (!reached.is_empty())
    layer.update({{"reached_sums", json_of(reached)}, {"reached_bits", bits_for(reached)}});
}

LayerReport::Plot width_plot() {
  return {"Accumulator widths",
          "The bits that each integer sum needs, with its sign, its partial sums and its bias.",
          {{"bits", "proven enough"}, {"reached_bits", "reached by the data"}}};
}

LayerReport proof_report(const Proof& proof, const SampleFindings& findings,
                         const std::string& test) {
  LayerReport report = ProofWriter(proof, findings.stats ? &*findings.stats : nullptr).write(test);
  if (findings.unpredictable && !proof.counterexample)
    report.notes.emplace_back(
        "The sample that is unpredictable lies outside these ranges, or needs the samples before "
        "it.");
  return report;
}

}  // namespace tosaref
