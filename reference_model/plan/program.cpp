#include "reference_model/plan/program.h"

#include <unordered_map>

#include "quant/float_environment.h"
#include "reference_model/check/check.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/check/input_shapes.h"
#include "reference_model/plan/precise.h"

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

void require_memory_within_limit(const Program& program) {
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
  if (const auto limit = static_cast<double>(checked.limits().memory_bytes); bytes > limit) {
    fail(graph_rules::memory_within_limit, "a run needs {}, past the limit of {}", size_text(bytes),
         size_text(limit));
  }
}

}  // namespace

Program::Program(Graph graph, Options options)
    : checked(check_graph(std::move(graph), std::move(options))) {
  if (!checked.diagnostics.empty()) throw Failure(checked.diagnostics);
  if (const InstructionSet wanted = checked.options.instruction_set; !is_available(wanted)) {
    fail(instruction_set_present, "{}; the best here is {}", to_string(wanted),
         to_string(best_instruction_set()));
  }
  const DefaultFloatEnvironment rounding;
  if (checked.options.precise) {
    for (Region& region : checked.graph.regions)
      widen_to_fp64(region, checked.regions[checked.index_of(region)].flow.is_used);
  }
  const bool is_generic = has_dynamic_inputs(checked.graph);
  for (const Region& region : checked.graph.regions) {
    Plan& plan = plans.emplace_back();
    plan.results = plans.size() == 1 ? find_results(checked) : region.outputs;
    if (is_generic) continue;
    plan_steps(checked, region, plan);
    plan_memory(region, checked.regions[checked.index_of(region)].flow, plan);
  }
  require_memory_within_limit(*this);
}

}  // namespace tosaref
