#include "verif/graph_judge.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ops/node.h"
#include "quant/flushing.h"
#include "schema/files.h"
#include "verif/estimate.h"
#include "verif/zero_signs.h"

namespace tosaref {
namespace {

/// Returns whether there was any subnormal.
bool flush_operands(Trial& trial) {
  bool has_any = false;
  const auto flush = [&](const TensorType& type, Buffer& data) {
    if (data.size() < type.size_in_bytes() || !has_flushable_subnormal({type, data})) return;
    data = flushed({type, data}).data;
    has_any = true;
  };
  for (Tensor& input : trial.inputs) flush(input.type, input.data);
  for (Region& region : trial.graph.regions) {
    for (Value& value : region.values) {
      if (!value.data.empty() && is_supported(value.type.dtype) && value.type.shape.checked_count())
        flush(value.type, value.data);
    }
  }
  return has_any;
}

std::vector<Tensor> copies_of(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> copies(tensors.size());
  std::ranges::transform(tensors, copies.begin(), &Tensor::copy);
  return copies;
}

}  // namespace

/// One run of ours, and what follows from it for each result.
class GraphJudge::Basis {
 public:
  /// The operator that gives a result, but for any copies after it.
  struct Source {
    NodeId node = -1;
    ValueId value = -1;
    Lineage lineage;
  };
  /// The operator that gives a result, with its operands, so that its own requirement can judge it.
  /// Each operand is exact, or is another of the device's results.
  struct Sole {
    LoneOperator lone;
    std::vector<ValueId> outputs;
    std::vector<Tensor> ours;
    /// For each operand that is not exact: which of the results it is.
    std::map<Index, Index> from_results;
    bool has_free_zeros = false;
    std::optional<Index> first_as_result;  ///< which of the results its first operand is
  };

  Basis(Trial given, bool flushes)
      : trial(std::move(given)),
        has_flushed(flushes && flush_operands(trial)),
        model_(stepping_model(trial)) {
    own.flushes = flushes;
    find_sources();
    run();
  }

  [[nodiscard]] const Sole* sole(Index result) const {
    const auto found = soles_.find(sources[result].node);
    return found == soles_.end() || !found->second.from_results.empty() ? nullptr : &found->second;
  }

  Judgement judge(const std::vector<Tensor>& results, Index result, const StockTerms& terms) {
    const Tensor& found = results[result];
    const bool is_ours = as_text(found.data).starts_with(as_text(own.results[result].data));
    const Sole* alone = sole(result);
    if (alone != nullptr && (own.steps == 1 || !is_ours)) {
      Judgement judgement = judge_sole(*alone, results, result, terms);
      if (judgement.passes() || !alone->has_free_zeros || !heeds_sign_of_zero(alone->lone))
        return judgement;
      return judge_with_own_zeros(*alone, results, result, terms).value_or(judgement);
    }
    if (is_ours || sources[result].lineage.is_exact())
      return tosaref::judge(found, own.results[result], {}, {});
    if (std::optional<Judgement> next = judge_on_results(results, result); next && next->passes())
      return *std::move(next);
    if (!estimate_) estimate_.emplace(trial, model_, own);
    return estimate_->judge(found, result, sources[result].lineage);
  }

  Trial trial;
  bool has_flushed;
  OwnRun own;
  std::vector<Source> sources;  ///< by result

 private:
  void find_sources() {
    const Region& main = model_.graph().regions.front();
    std::vector<NodeId> giver(main.values.size(), -1);
    for (Index id : range(std::ssize(main.nodes))) {
      for (const ValueId output : main.nodes[id].outputs) {
        if (!main.values[output].is_variable) giver[output] = static_cast<NodeId>(id);
      }
    }
    const auto only_copies = [&](const Node& node) {
      return is_of(node.op, Operation::copy) && node.outputs.size() == 1 &&
             giver[node.inputs.front()] >= 0 &&
             !is_constant_node(main.nodes[giver[node.inputs.front()]].op);
    };
    for (const Value* output : model_.outputs()) {
      auto value = static_cast<ValueId>(output - main.values.data());
      if (!output->is_variable) result_of_value_.emplace(value, std::ssize(sources));
      while (giver[value] >= 0 && only_copies(main.nodes[giver[value]]))
        value = main.nodes[giver[value]].inputs.front();
      sources.push_back({giver[value], value});
      if (giver[value] >= 0) wanted_.insert(giver[value]);
    }
  }

  void run() {
    const Region& main = model_.graph().regions.front();
    Lineages lineages(trial.graph);
    StepKeys keys;
    own.results = run_trial(trial, model_, [&](const TrialStep& step) {
      if (step.failure != nullptr) throw Failure(*step.failure);
      ++own.steps;
      if (step.region.name == main.name && wanted_.contains(step.id)) keep_alone(step, lineages);
      for (const Tensor& result : step.results) {
        if (!own.flushes || !has_flushable_subnormal(result)) continue;
        flush_subnormals(result);
        has_flushed = true;
      }
      const StepKey key = keys.next(step);
      if (lineages.follow(step))
        own.tips[key] = {copies_of(step.inputs), step.results.front().copy()};
    });
    for (Source& source : sources) source.lineage = lineages.of(main, main.values[source.value]);
    for (const std::string& name : trial.variables)
      sources.push_back({.lineage = lineages.of_variable(name)});
  }

  void keep_alone(const TrialStep& step, const Lineages& lineages) {
    const Operator& definition = *find_operator(step.node.op);
    if (definition.is(Family::control) || definition.is(Family::custom) ||
        definition.is(Family::shape))
      return;
    std::map<Index, Index> from_results;
    for (Index i : range(std::ssize(step.inputs))) {
      if (lineages.of(step.region, step.region.values[step.node.inputs[i]]).is_exact()) continue;
      const auto listed = result_of_value_.find(step.node.inputs[i]);
      if (listed == result_of_value_.end()) return;
      from_results[i] = listed->second;
    }
    Sole sole{step.alone(), step.node.outputs, copies_of(step.results), std::move(from_results)};
    sole.has_free_zeros = lineages.of_inputs(step).has_free_zeros;
    if (sole.has_free_zeros && result_of_value_.contains(step.node.inputs.front()))
      sole.first_as_result = result_of_value_.at(step.node.inputs.front());
    for (Index i : range(std::ssize(step.inputs))) {
      // A constant stays where the graph has it.
      const Buffer& constant = step.region.values[step.node.inputs[i]].data;
      sole.lone.inputs[i].data =
          constant.data() == step.inputs[i].data.data() ? constant : step.inputs[i].copy().data;
    }
    soles_.emplace(step.id, std::move(sole));
  }

  /// For the zeros that the device has given, or else for those that explain its result.
  std::optional<Judgement> judge_with_own_zeros(Sole sole, const std::vector<Tensor>& results,
                                                Index result, const StockTerms& terms) const {
    if (trial.new_watchdog) sole.lone.watchdog = trial.new_watchdog();
    sole.lone.inputs.front().data = sole.first_as_result
                                        ? results[*sole.first_as_result].data
                                        : input_with_zeros_for(sole.lone, results[result]).data;
    return judge_anew(std::move(sole), results, result, terms);
  }

  /// Where the device has also given the operator's inexact operands, its requirement can hold for
  /// those.
  std::optional<Judgement> judge_on_results(const std::vector<Tensor>& results,
                                            Index result) const {
    const auto found = soles_.find(sources[result].node);
    if (found == soles_.end()) return std::nullopt;
    Sole sole = found->second;
    for (const auto& [input, source] : sole.from_results)
      sole.lone.inputs[input].data = results[source].data;
    return judge_anew(std::move(sole), results, result, {});
  }

  /// After its operands have changed. Empty if they break a rule.
  std::optional<Judgement> judge_anew(Sole sole, const std::vector<Tensor>& results, Index result,
                                      const StockTerms& terms) const {
    if (trial.new_watchdog) sole.lone.watchdog = trial.new_watchdog();
    if (!runs_validly([&] { sole.ours = sole.lone.run(); })) return std::nullopt;
    return judge_sole(sole, results, result, terms);
  }

  Judgement judge_sole(const Sole& sole, const std::vector<Tensor>& results, Index result,
                       const StockTerms& terms) const {
    const auto place_of = [&](Index each) {
      return std::ranges::find(sole.outputs, sources[each].value) - sole.outputs.begin();
    };
    std::vector<Tensor> given(sole.outputs.size());
    const auto give = [&](Index each) {
      given[place_of(each)] = {sole.ours[place_of(each)].type, results[each].data};
    };
    for (Index other : range(given.size() > 1 ? std::ssize(results) : 0)) {
      if (sources[other].node == sources[result].node) give(other);
    }
    give(result);
    LoneOperator lone = sole.lone;
    if (trial.new_watchdog) lone.watchdog = trial.new_watchdog();
    Judgement judgement =
        judge_operator(std::move(lone), given, sole.ours, place_of(result), terms);
    judgement.type.shape = results[result].type.shape;
    return judgement;
  }

  Model model_;
  std::set<NodeId> wanted_;
  std::map<ValueId, Index> result_of_value_;
  std::map<NodeId, Sole> soles_;
  std::optional<Estimate> estimate_;
};

GraphJudge::GraphJudge(Trial trial)
    : keeping_(std::make_unique<Basis>(std::move(trial), /*flushes=*/false)) {}
GraphJudge::GraphJudge(GraphJudge&& other) noexcept = default;
GraphJudge::~GraphJudge() = default;

const std::vector<Tensor>& GraphJudge::ours() const { return keeping_->own.results; }

const LoneOperator* GraphJudge::sole_operator(Index result) const {
  const Basis::Sole* sole = keeping_->sole(result);
  return sole == nullptr ? nullptr : &sole->lone;
}

bool GraphJudge::is_estimated(Index result) const {
  return sole_operator(result) == nullptr && !keeping_->sources[result].lineage.is_exact();
}

Judgement GraphJudge::judge(const std::vector<Tensor>& results, Index result,
                            const StockTerms& terms) {
  Judgement judgement = keeping_->judge(results, result, terms);
  // For one operator, its own requirement has allowed for flushing.
  if (judgement.passes() || (keeping_->own.steps == 1 && sole_operator(result) != nullptr))
    return judgement;
  if (!std::exchange(has_tried_flushing_, true))
    runs_validly([&] { flushing_ = std::make_unique<Basis>(keeping_->trial, /*flushes=*/true); });
  if (!flushing_ || !flushing_->has_flushed) return judgement;
  Judgement other = flushing_->judge(results, result, terms);
  return other.passes() ? std::move(other) : std::move(judgement);
}

}  // namespace tosaref
