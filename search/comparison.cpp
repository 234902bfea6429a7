#include "search/comparison.h"

#include <algorithm>
#include <set>

#include "debug/diff/difference.h"
#include "search/counterparts.h"

namespace tosaref {
namespace {

constexpr Rule inputs_agree{
    Verdict::not_run, "compare.inputs",
    "two graphs whose inputs have the same types, in the same order or under the same names"};

/// If the two lists have the same names, the second gets the order of the first.
void align(const Region& first, const std::vector<ValueId>& wanted, const Region& second,
           std::vector<ValueId>& ids) {
  const std::vector<std::string> names = names_of(values_of(first, wanted));
  std::map<std::string, ValueId> by_name;
  for (const ValueId id : ids) by_name[second.values[id].name] = id;
  const auto is_found = [&](const std::string& name) { return by_name.contains(name); };
  if (by_name.size() != ids.size() || std::set(names.begin(), names.end()).size() != ids.size() ||
      names.size() != ids.size() || !std::ranges::all_of(names, is_found))
    return;
  std::ranges::transform(names, ids.begin(),
                         [&](const std::string& name) { return by_name.at(name); });
}

std::set<std::string> variable_names(const Graph& graph) {
  std::set<std::string> names;
  for (const Region& region : graph.regions) {
    for (const Value& value : region.values) {
      if (value.is_variable) names.insert(value.name);
    }
  }
  return names;
}

std::string text_of(const std::vector<Diagnostic>& faults) { return to_string(faults.front()); }

std::string described(const Value& value) {
  return value.source
             ? fmt::format("{} ({})", quote(value.name), printable(to_string(*value.source)))
             : quote(value.name);
}

}  // namespace

Comparison::Comparison(Graph first, Graph second, Options options, bool is_bit_exact)
    : first_{std::move(first)}, second_{std::move(second)}, is_bit_exact_(is_bit_exact) {
  const Region& a = first_.declared.regions.front();
  Region& b = second_.declared.regions.front();
  align(a, a.inputs, b, b.inputs);
  align(a, a.outputs, b, b.outputs);
  if (a.inputs.size() != b.inputs.size())
    fail(inputs_agree, "{} in the first, and {} in the second",
         counted(std::ssize(a.inputs), "input"), b.inputs.size());
  for (Index i : range(std::ssize(a.inputs))) {
    const Value& one = a.values[a.inputs[i]];
    const Value& other = b.values[b.inputs[i]];
    if (one.type.dtype != other.type.dtype || (!one.is_dynamic() && !other.allows(one.type.shape)))
      fail(inputs_agree, "{} is {}, and {} is {}", quote(one.name), declaration_text(one),
           quote(other.name), declaration_text(other));
  }
  std::ranges::set_intersection(variable_names(first_.declared), variable_names(second_.declared),
                                std::back_inserter(first_.trial.variables));
  second_.trial.variables = first_.trial.variables;
  first_.trial.options = second_.trial.options = std::move(options);
}

std::vector<Diagnostic> Comparison::Side::run(const std::vector<Tensor>& inputs) {
  const bool has_same_types =
      model && std::ranges::equal(inputs, trial.inputs, {}, &Tensor::type, &Tensor::type);
  trial.inputs = inputs;
  std::vector<Diagnostic> faults = attempt([&] {
    if (!has_same_types) {
      model.reset();
      InputShapes shapes;
      const Region& main = (trial.graph = declared).regions.front();
      for (Index i : range(std::ssize(inputs)))
        shapes[main.values[main.inputs[i]].name] = inputs[i].type.shape;
      set_input_shapes(trial.graph, shapes);
      model.emplace(trial.graph, trial.options);
    }
    results = run_trial(trial, model.value());
  });
  if (!faults.empty() && verdict_of(faults) != Verdict::unpredictable) throw Failure(faults);
  return faults;
}

Comparison::Outcome Comparison::on(const std::vector<Tensor>& inputs) {
  if (const auto faults = first_.run(inputs); !faults.empty())
    return {Outcome::is_skipped, text_of(faults)};
  if (const auto faults = second_.run(inputs); !faults.empty())
    return {Outcome::differs,
            "The second graph is unpredictable where the first is not.\n" + text_of(faults)};

  const Region& main = first_.trial.graph.regions.front();
  const Index outputs = std::ssize(main.outputs);
  const auto title = [&](Index i) {
    return i < outputs ? "The output " + quote(main.values[main.outputs[i]].name)
                       : "The variable " + quote(first_.trial.variables[i - outputs]);
  };
  if (first_.results.size() != second_.results.size())
    return {Outcome::differs,
            fmt::format("The first graph has {}, and the second {}.\n", counted(outputs, "output"),
                        second_.declared.regions.front().outputs.size())};
  for (Index i : range(std::ssize(first_.results))) {
    if (first_.results[i].type != second_.results[i].type)
      return {Outcome::differs,
              fmt::format("{} is {} in the first graph, and {} in the second.\n", title(i),
                          first_.results[i].type, second_.results[i].type)};
  }
  const std::optional<Disagreement> found =
      first_disagreement(first_.trial, first_.results, second_.results);
  for (Index i : range(found ? 0 : std::ssize(first_.results))) {
    if (compare_bits(second_.results[i], first_.results[i]).passes()) continue;
    largest_tolerated_ = std::max(largest_tolerated_.value_or(0),
                                  difference_of(second_.results[i], first_.results[i]).relative);
  }
  if (!found) return {};
  return {Outcome::differs, fmt::format("{} differs, with the first graph as the reference: {}{}",
                                        title(found->result), to_string(found->judgement),
                                        first_tensor_that_differs())};
}

std::optional<Comparison::Disagreement> Comparison::first_disagreement(
    const Trial& trial, const std::vector<Tensor>& ours, const std::vector<Tensor>& results) const {
  std::optional<GraphJudge> judge;
  for (Index i : range(std::ssize(ours))) {
    Judgement judgement = compare_bits(results[i], ours[i]);
    if (!judgement.passes() && !is_bit_exact_ && is_floating_point(ours[i].type.dtype)) {
      if (!judge) judge.emplace(trial);
      judgement = judge->judge(results, i);
    }
    if (!judgement.passes()) return Disagreement{i, std::move(judgement)};
  }
  return std::nullopt;
}

std::string Comparison::first_tensor_that_differs() const {
  const std::vector<Counterparts> pairs = differing_counterparts(first_.trial, second_.trial);
  Trial inner = first_.trial;
  inner.variables.clear();
  std::vector<Tensor> ours;
  std::vector<Tensor> results;
  for (const Counterparts& pair : pairs) {
    inner.options.outputs.push_back(pair.in_first->name);
    ours.push_back(pair.first);
    results.push_back(pair.second);
  }
  const std::optional<Disagreement> found = first_disagreement(inner, ours, results);
  if (!found) return "";
  const Counterparts& pair = pairs[found->result];
  return fmt::format(
      "The first tensor with a counterpart that differs is {}, from {}.\nIn the first graph that "
      "is {}.\n",
      described(*pair.in_second), pair.node->op, described(*pair.in_first));
}

}  // namespace tosaref
