#include "reference_model/plan/sharing.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "ops/node.h"

namespace tosaref {
namespace {

const Node& last_node(const Region& region, const Step& step) {
  return region.nodes[step.nodes.back()];
}

/// The owner of the first input, if the step can make its output from that in place. Otherwise -1.
ValueId overwritable_input(const Region& region, const Lifetimes& lifetimes, const Plan& plan,
                           Index s) {
  const Step& step = plan.steps[s];
  if (!step.kernel || !step.kernel->can_update_in_place() || step.has_variables) return -1;
  const std::vector<ValueId>& inputs = last_node(region, step).inputs;
  const ValueId first = lifetimes.owner[inputs.front()];
  const auto is_first = [&](ValueId id) { return lifetimes.owner[id] == first; };
  return lifetimes.last_use[first] == s && std::ranges::count_if(inputs, is_first) == 1 ? first
                                                                                        : -1;
}

/// The steps that use each variable of a region. Control flow may change any.
class Accesses {
 public:
  Accesses(const Region& region, const Plan& plan) {
    for (Index s : range(std::ssize(plan.steps))) {
      const Node& node = last_node(region, plan.steps[s]);
      if (is_control_flow(node.op)) control_flow_.push_back(s);
      for (const ValueId id : node.inputs) {
        if (region.values[id].is_variable)
          (is_of(node.op, Operation::declare) ? changes_ : reads_)[id].push_back(s);
      }
      for (const ValueId id : node.outputs) {
        if (region.values[id].is_variable) changes_[id].push_back(s);
      }
    }
  }

  // Each gives the first such step after `s`, or else `never`.
  Index next_change(ValueId variable, Index s) {
    return std::min(next(changes_[variable], s), next(control_flow_, s));
  }
  Index next_read(ValueId variable, Index s) { return next(reads_[variable], s); }

  static constexpr Index never = INT64_MAX;

 private:
  static Index next(const std::vector<Index>& steps, Index s) {
    const auto found = std::ranges::upper_bound(steps, s);
    return found == steps.end() ? never : *found;
  }

  std::unordered_map<ValueId, std::vector<Index>> reads_;
  std::unordered_map<ValueId, std::vector<Index>> changes_;
  std::vector<Index> control_flow_;
};

bool only_copies(const Region& region, const Step& step) {
  return !step.kernel && is_of(last_node(region, step).op, Operation::copy);
}

}  // namespace

Lifetimes::Lifetimes(const Region& region, const Plan& plan)
    : owner(region.values.size()), last_use(region.values.size()) {
  std::iota(owner.begin(), owner.end(), 0);
  for (Index s : range(std::ssize(plan.steps))) {
    const Step& step = plan.steps[s];
    for (const NodeId id : step.nodes) {
      for (const ValueId input : region.nodes[id].inputs) last_use[owner[input]] = s;
    }
    const Node& last = last_node(region, step);
    for (const ValueId output : last.outputs) last_use[output] = s;
    if (step.is_alias) owner[last.outputs.front()] = owner[last.inputs.front()];
  }
  for (const ValueId id : plan.results) last_use[owner[id]] = std::ssize(plan.steps);
}

void place_in_variables(const Region& region, const Lifetimes& lifetimes, Plan& plan) {
  Accesses accesses(region, plan);
  // The two latest steps at which a value in the variable's memory dies.
  std::unordered_map<ValueId, std::array<Index, 2>> deaths;
  const auto share = [&](ValueId id, ValueId variable, Index from_step) {
    const Index death = lifetimes.last_use[id];
    if (accesses.next_change(variable, from_step) <= death) return;
    plan.places[id] = {Place::variable, variable};
    auto& [latest, second] = deaths[variable];
    second = std::max(second, std::min(latest, death));
    latest = std::max(latest, death);
  };

  for (Index s : range(std::ssize(plan.steps))) {
    const Node& node = last_node(region, plan.steps[s]);
    if (only_copies(region, plan.steps[s]) && region.values[node.inputs.front()].is_variable &&
        !region.values[node.outputs.front()].is_variable) {
      share(node.outputs.front(), node.inputs.front(), s);
    }

    const ValueId old = overwritable_input(region, lifetimes, plan, s);
    if (old < 0 || plan.places[old].kind != Place::variable) continue;
    const auto variable = static_cast<ValueId>(plan.places[old].at);
    const Index write = accesses.next_change(variable, s);
    const bool is_alone = deaths[variable][1] < s && deaths[variable][0] == s;
    if (is_alone && write < accesses.next_read(variable, s) &&
        only_copies(region, plan.steps[write]) &&
        lifetimes.owner[last_node(region, plan.steps[write]).inputs.front()] ==
            node.outputs.front())
      share(node.outputs.front(), variable, write);
  }
}

void find_results_that_can_stay(const Region& region, const Lifetimes& lifetimes, Plan& plan) {
  const auto is_input = [&](Index i, ValueId id) {
    return i < std::ssize(region.inputs) && region.inputs[i] == id &&
           !region.values[id].is_variable;
  };
  for (Index i : range(std::ssize(plan.results)))
    plan.can_stay[i] = is_input(i, lifetimes.owner[plan.results[i]]);
  for (Index s : range(std::ssize(plan.steps))) {
    const ValueId old = overwritable_input(region, lifetimes, plan, s);
    if (old < 0) continue;
    const Place place = plan.places[last_node(region, plan.steps[s]).outputs.front()];
    if (place.kind == Place::result && is_input(place.at, old)) plan.can_stay[place.at] = true;
  }
}

}  // namespace tosaref
