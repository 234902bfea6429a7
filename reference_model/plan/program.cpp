#include "reference_model/plan/program.h"

#include <unordered_map>

#include "quant/float_environment.h"
#include "reference_model/check/check.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/check/input_shapes.h"
#include "reference_model/plan/precise.h"
#include "reference_model/plan/replacements.h"

namespace tosaref {
namespace {

constexpr Rule output_exists{Verdict::not_run, "run.output_name",
                             "the name of an output, or of any other tensor of the main region. "
                             "`tosaref info GRAPH --tensors` lists them"};
constexpr Rule instruction_set_present{Verdict::not_run, "run.instruction_set",
                                       "an instruction set that this processor has"};

std::vector<ValueId> find_results(const CheckedGraph& checked) {
  const Region& region = checked.graph.regions.front();
  const std::vector<std::string> output_names = names_of(values_of(region, region.outputs));
  if (checked.options.outputs.empty() || checked.options.outputs == output_names) {
    return region.outputs;
  }
  std::unordered_map<std::string_view, ValueId> ids;
  for (ValueId id = 0; id < std::ssize(region.values); ++id) {
    if (checked.regions.front().flow.is_used[id]) ids.emplace(region.values[id].name, id);
  }
  std::vector<ValueId> results;
  for (const std::string& name : checked.options.outputs) {
    const auto found = ids.find(name);
    if (found == ids.end()) {
      fail(output_exists, "the graph computes no tensor {}; its outputs are {}", quote(name),
           quote_list(output_names));
    }
    results.push_back(found->second);
  }
  return results;
}

std::vector<bool> values_read(const CheckedGraph& checked, const Region& region,
                              const std::vector<ValueId>& results) {
  if (checked.options.single_step) return checked.regions[checked.index_of(region)].flow.is_used;
  std::vector<bool> is_read(region.values.size());
  for (const Node& node : region.nodes) {
    for (const ValueId id : node.inputs) is_read[id] = true;
  }
  for (const ValueId id : results) is_read[id] = true;
  return is_read;
}

/// The same without the weights that kernels fetch for themselves.
std::vector<bool> addresses_read(const Region& region, const Plan& plan) {
  std::vector<bool> is_read(region.values.size());
  for (const Step& step : plan.steps) {
    for (const NodeId node : step.nodes) {
      for (const ValueId id : region.nodes[node].inputs)
        is_read[id] = is_read[id] || !step.kernel || !step.kernel->fetches_itself(id);
    }
  }
  for (const ValueId id : plan.results) is_read[id] = true;
  return is_read;
}

/// Constants stay in the file, but for those that are packed there, and for floats in precise mode.
double expanded_constant_bytes(const Program& program) {
  const CheckedGraph& checked = program.checked;
  double bytes = 0;
  for (const Region& region : checked.graph.regions) {
    const Index index = checked.index_of(region);
    for (Index id : range(std::ssize(region.values))) {
      const Value& value = region.values[id];
      if (!value.has_data() || value.is_dynamic() || !checked.regions[index].flow.is_used[id])
        continue;
      const bool is_widened = checked.options.precise && is_floating_point(value.type.dtype);
      const bool is_expanded =
          value.packed && (program.plans[index].is_read[id] || value.is_variable);
      if (is_widened || is_expanded) {
        bytes += static_cast<double>(
            value.type.shape.count() *
            element_size(is_widened ? precise_type(value.type.dtype) : value.type.dtype));
      }
    }
  }
  return bytes;
}

void require_within_limit(const CheckedGraph& checked, double bytes) {
  if (const auto limit = static_cast<double>(checked.limits().memory_bytes); bytes > limit) {
    fail(graph_rules::memory_within_limit, "a run needs {}, past the limit of {}", size_text(bytes),
         size_text(limit));
  }
}

/// For the variables, the computed tensors and the results.
double working_bytes(const Program& program) {
  const CheckedGraph& checked = program.checked;
  double bytes = 0;
  const auto count = [&](const Value& value) {
    bytes += static_cast<double>(value.type.size_in_bytes());
  };
  for (const Value* variable : checked.variables.all) {
    count(*variable);
    count(*variable);  // a run keeps the old contents until it ends well
  }
  for (const Region& region : checked.graph.regions) {
    const Plan& plan = program.plans[checked.index_of(region)];
    bytes += static_cast<double>(plan.arena_bytes);
    for (const Value* result : values_of(region, plan.results)) {
      if (!result->is_dynamic()) count(*result);
    }
  }
  return bytes;
}

}  // namespace

Program::Program(Graph graph, Options options, std::shared_ptr<kernels::WeightStore> weights)
    : weights(std::move(weights)), checked(check_graph(std::move(graph), std::move(options))) {
  if (!checked.diagnostics.empty()) throw Failure(checked.diagnostics);
  if (const InstructionSet wanted = checked.options.instruction_set; !is_available(wanted)) {
    fail(instruction_set_present, "{}; the best here is {}", to_string(wanted),
         to_string(best_instruction_set()));
  }
  require_replacements_used(checked);
  const DefaultFloatEnvironment rounding;
  for (const Region& region : checked.graph.regions) {
    Plan& plan = plans.emplace_back();
    plan.results = plans.size() == 1 ? find_results(checked) : region.outputs;
    plan.is_read = values_read(checked, region, plan.results);
  }
  const double constant_bytes = expanded_constant_bytes(*this);
  require_within_limit(checked, constant_bytes);

  if (checked.options.precise) {
    for (Region& region : checked.graph.regions)
      widen_to_fp64(region, checked.regions[checked.index_of(region)].flow.is_used);
  }
  if (!has_dynamic_inputs(checked.graph)) {
    for (const Region& region : checked.graph.regions) {
      const Index index = checked.index_of(region);
      plans[index].deviations = plan_deviations(checked.options, region);
      plan_steps(checked, region, *this->weights, plans[index]);
      if (!checked.options.single_step) plans[index].is_read = addresses_read(region, plans[index]);
      plan_memory(checked, region, plans[index]);
    }
  }
  const double needed = constant_bytes + working_bytes(*this);
  require_within_limit(checked, needed);
  this->weights->limit_to(checked.limits().memory_bytes - static_cast<Index>(needed));
}

}  // namespace tosaref
