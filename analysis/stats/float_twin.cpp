#include "analysis/stats/float_twin.h"

#include "ops/decode.h"
#include "quant/tensor_values.h"
#include "reference_model/check/check.h"

namespace tosaref {
namespace {

constexpr Rule inputs_correspond{Verdict::not_run, "stats.float_inputs",
                                 "the quantized graph first, and after --against a float graph "
                                 "with the same inputs, in the same order and shapes"};
constexpr Rule scale_has_input{
    Verdict::not_run, "stats.input_scale",
    "a positive scale for an integer input that is a float in the other graph"};

Model with_shapes_of(const Model& floats, const Model& ours) {
  const std::vector<const Value*> theirs = floats.inputs();
  const std::vector<const Value*> inputs = ours.inputs();
  if (theirs.size() != inputs.size())
    fail(inputs_correspond, "{}, and {} in the float graph", counted(std::ssize(inputs), "input"),
         theirs.size());
  InputShapes shapes;
  for (Index i : range(std::ssize(inputs))) {
    const DType dtype = theirs[i]->type.dtype;
    if (!theirs[i]->allows(inputs[i]->type.shape) ||
        (dtype != inputs[i]->type.dtype && !is_floating_point(dtype))) {
      fail(inputs_correspond, "{} is {}, and the float graph's {} is {}", quote(inputs[i]->name),
           inputs[i]->type, quote(theirs[i]->name), declaration_text(*theirs[i]));
    }
    if (theirs[i]->is_dynamic()) shapes[theirs[i]->name] = inputs[i]->type.shape;
  }
  return floats.specialised(shapes);
}

/// Sets `scale` to the value with the highest score: by powers of two, and then by halving the
/// step.
void maximise(double& scale, const std::function<double()>& score) {
  double best = -unbounded;
  double best_exponent = 0;
  const auto consider = [&](double exponent) {
    scale = std::exp2(exponent);
    if (const double found = score(); found > best)
      std::tie(best, best_exponent) = std::pair(found, exponent);
  };
  for (int exponent = 2; exponent >= -18; --exponent) consider(exponent);
  for (int halvings = 1; halvings <= 9; ++halvings) {
    const double centre = best_exponent;
    for (const double step : {-1, 1}) consider(centre + std::ldexp(step, -halvings));
  }
  scale = std::exp2(best_exponent);
}

}  // namespace

FloatTwin::FloatTwin(const Model& ours_model, const CheckedGraph& checked, const Model& floats,
                     std::span<const Tensor> first_sample,
                     const std::map<std::string, double>& scales, const Watchdog& watchdog)
    : ours(checked),
      model_(floats),
      checked_(check_graph(with_shapes_of(floats, ours_model).graph(), floats.options())),
      floats_(checked_) {
  match_inputs(scales);
  Session our_session(ours_model);
  Session session = new_session();
  for (Session* each : {&our_session, &session}) {
    each->allow_unwritten_reads([](const Value& /*variable*/) {});
    each->set_watchdog(watchdog);
  }
  const auto float_excerpts = [&] {
    return excerpts_of(floats_, session, float_inputs(first_sample));
  };
  const Pairing pairing(ours, excerpts_of(ours, our_session, first_sample), floats_,
                        float_excerpts());

  // Biases and activation functions make a network agree with its twin at one scale only.
  const auto agreement = [&] {
    double decibels = 0;
    runs_validly([&] {
      for (const auto& [id, pair] : pairing.choose(float_excerpts()))
        decibels += std::min(pair.decibels, 60.0);
    });
    return decibels;
  };
  for (const auto& [id, scale] : pairing.scales) {
    if (ours.fit_for(id) == SignalToNoise::Fit::scale) scales_[id] = scale;
  }
  for (InputScale& input : input_scales) {
    const auto implied = scales_.find(ours.region.inputs[input.input]);
    if (input.source != InputScale::fitted) continue;
    if (implied == scales_.end()) {
      maximise(input.scale, agreement);
    } else {
      input = {input.input, implied->second, InputScale::implied};
    }
  }
  pairs = pairing.choose(float_excerpts());
}

FloatTwin::FloatTwin(const CheckedGraph& checked, const Model& usual)
    : ours(checked),
      is_same_graph(true),
      model_(usual),
      checked_(check_graph(checked.graph, usual.options())),
      floats_(checked_) {
  for (ValueId id = 0; id < std::ssize(ours.facts); ++id) {
    const NodeId producer = ours.flow.producer[id];
    const bool is_sum = producer != no_node &&
                        has_dot_products(*find_operator(ours.region.nodes[producer].op)) &&
                        !ours.facts[id].is_fixed;
    if (!ours.is_comparable(id) && !is_sum) continue;
    pairs[id] = {id, Counterpart::by_name};
    scales_[id] = 1;
  }
}

void FloatTwin::match_inputs(const std::map<std::string, double>& scales) {
  std::vector<std::string> names;
  for (Index i : range(std::ssize(ours.region.inputs))) {
    const Value& input = ours.region.values[ours.region.inputs[i]];
    if (is_floating_point(input.type.dtype) ||
        !is_floating_point(floats_.region.values[floats_.region.inputs[i]].type.dtype))
      continue;
    const auto given = scales.find(names.emplace_back(input.name));
    // Until it is fitted, the type spans about -1 to 1.
    const double guess = std::ldexp(1, 1 - bit_width(input.type.dtype));
    input_scales.push_back(given == scales.end() ? InputScale{i, guess, InputScale::fitted}
                                                 : InputScale{i, given->second, InputScale::given});
  }
  for (const auto& [name, scale] : scales) {
    if (std::ranges::count(names, name) == 0)
      fail(scale_has_input, "a scale for {}; such inputs are {}", quote(name), quote_list(names));
    if (!(scale > 0 && scale < unbounded)) fail(scale_has_input, "{} for {}", scale, quote(name));
  }
}

SignalToNoise::Fit FloatTwin::fit_for(ValueId id) const {
  return scales_.contains(id) ? SignalToNoise::Fit::nothing : ours.fit_for(id);
}

double FloatTwin::known_scale(ValueId id) const {
  return scales_.contains(id) ? scales_.at(id) : 1;
}

Session FloatTwin::new_session() const {
  Session session(model_, /*threads=*/1);
  session.allow_unwritten_reads([](const Value& /*variable*/) {});
  return session;
}

std::vector<Tensor> FloatTwin::float_inputs(std::span<const Tensor> sample) const {
  std::vector<Tensor> inputs(sample.begin(), sample.end());
  for (Index i : range(std::ssize(inputs))) {
    const DType dtype = floats_.region.values[floats_.region.inputs[i]].type.dtype;
    if (dtype == sample[i].type.dtype) continue;
    const auto scaled = std::ranges::find(input_scales, i, &InputScale::input);
    const double scale = scaled == input_scales.end() ? 1 : scaled->scale;
    const Coding& coding = ours.facts[ours.region.inputs[i]].coding;
    inputs[i] = Tensor::allocate({dtype, sample[i].type.shape});
    fill_with(inputs[i], [&](Index at) {
      return scale * (number_at(sample[i], at, coding.is_unsigned) - coding.zero_point.value_or(0));
    });
  }
  return inputs;
}

std::map<ValueId, Tensor> FloatTwin::counterparts_in(Session& session,
                                                     std::span<const Tensor> sample) const {
  std::map<ValueId, Tensor> wanted;
  for (const auto& [id, pair] : pairs) wanted[pair.id];
  session.run(float_inputs(sample), [&](const FinishedStep& step) {
    if (step.region.name != floats_.region.name) return;
    for (const ValueId id : step.region.nodes[step.nodes.front()].outputs) {
      if (wanted.contains(id)) wanted[id] = step.tensor(id).copy();
    }
  });
  std::map<ValueId, Tensor> counterparts;
  for (const auto& [id, pair] : pairs) counterparts[id] = wanted[pair.id];
  return counterparts;
}

}  // namespace tosaref
