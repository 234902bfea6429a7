#include "reference_model/checked_graph.h"

#include <algorithm>
#include <unordered_set>

#include "quant/float_environment.h"
#include "reference_model/graph_rules.h"
#include "reference_model/input_shapes.h"
#include "reference_model/plugin.h"
#include "reference_model/precise.h"
#include "reference_model/region_check.h"

namespace tosaref {
namespace {

Diagnostic about(const Value& value, Diagnostic diagnostic) {
  diagnostic.tensor = value.name;
  return diagnostic;
}

Diagnostic about(const Region& region, NodeId node, Diagnostic diagnostic) {
  diagnostic.attach_to(region, node);
  return diagnostic;
}

}  // namespace

CheckedGraph::CheckedGraph(Graph unchecked, Options chosen)
    : graph(std::move(unchecked)), options(std::move(chosen)) {
  const DefaultFloatEnvironment rounding;
  if (graph.regions.empty()) diagnostics.push_back(diagnose(graph_rules::has_region, "none"));
  for (const Region& region : graph.regions) {
    ++region_names_.try_emplace(region.name, Named{index_of(region)}).first->second.count;
  }
  collect_variables();
  check_variable_types();
  regions.resize(graph.regions.size());
  for (Region& region : graph.regions) check_region(*this, region);
  check_calls();
  require_closed_shapes();
  if (!options.precise || !diagnostics.empty()) return;
  for (Region& region : graph.regions)
    widen_to_fp64(region, regions[index_of(region)].flow.is_used);
}

const Region* CheckedGraph::find_region(std::string_view name) const {
  const auto found = region_names_.find(name);
  return found == region_names_.end() ? nullptr : &graph.regions[found->second.index];
}

const CustomOperator* CheckedGraph::find_custom(std::string_view domain,
                                                std::string_view name) const {
  return options.plugin ? options.plugin->find(domain, name) : nullptr;
}

bool CheckedGraph::has_all_rows() const {
  return std::ranges::all_of(regions, [](const CheckedRegion& region) {
    return std::ranges::count(region.nodes, nullptr, &CheckedNode::row) == 0;
  });
}

Index CheckedGraph::find_variable(std::string_view name) const {
  const auto found = variable_names_.find(name);
  return found == variable_names_.end() ? -1 : found->second.index;
}

void CheckedGraph::collect_variables() {
  std::unordered_set<std::string_view> declared;
  for (const Region& region : graph.regions) {
    for (const Value& value : region.values) {
      if (!value.is_variable) continue;
      Named& named =
          variable_names_.try_emplace(value.name, Named{std::ssize(variables)}).first->second;
      if (named.count++ == 0) variables.push_back(&value);
      const Value*& chosen = variables[named.index];
      if (chosen->type != value.type) {
        diagnostics.push_back(about(
            value, diagnose(graph_rules::variable_consistent, "{} in region {}, and {} before",
                            value.type, quote(region.name), chosen->type)));
      } else if (chosen->data.empty()) {
        chosen = &value;
      }
    }
    for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
      const Node& node = region.nodes[id];
      if (node.op != Op::VARIABLE || node.inputs.size() != 1) continue;
      if (const Value& value = region.values[node.inputs[0]]; !declared.insert(value.name).second) {
        diagnostics.push_back(
            about(region, id,
                  about(value, diagnose(graph_rules::variable_declared_once, "a second one"))));
      }
    }
  }
}

void CheckedGraph::check_variable_types() {
  const std::vector<TypeRow>& rows = find_operator(Op::VARIABLE)->rows;
  for (const Value* variable : variables) {
    const auto row = std::ranges::find(rows, variable->type.dtype,
                                       [](const TypeRow& each) { return each.types[0]; });
    const Features wanted = row == rows.end() ? ext_variable : row->needs;
    needs = needs | implied_by(wanted);
    // Exporters keep other types in variables too, through IDENTITY. No device has to offer those.
    const bool is_offered = row == rows.end() ? (options.offered | draft) == all_features
                                              : unmet(wanted, options.offered).empty();
    if (is_offered) continue;
    diagnostics.push_back(about(
        *variable, diagnose(graph_rules::variables_offered, "a variable of {}", variable->type)));
  }
}

bool CheckedGraph::is_shared(const Value& value) const {
  return value.is_variable && variable_names_.at(value.name).count > 1;
}

const Value* CheckedGraph::first_open_value() const {
  for (const Region& region : graph.regions) {
    for (const ValueId id : region.inputs) {
      if (region.values[id].is_open()) return &region.values[id];
    }
    for (const NodeId node : regions[index_of(region)].flow.order) {
      for (const ValueId id : region.nodes[node].outputs) {
        if (region.values[id].is_open()) return &region.values[id];
      }
    }
  }
  return nullptr;
}

void CheckedGraph::require_closed_shapes() {
  // Any other fault may be what has kept a shape open.
  if (!diagnostics.empty() || has_open_inputs(graph)) return;
  if (const Value* open = first_open_value()) {
    diagnostics.push_back(
        about(*open, diagnose(graph_rules::shape_is_static, "{}", declaration_text(*open))));
  }
}

void CheckedGraph::check_calls() {
  struct CallSite {
    Index caller;
    NodeId node;
    Index callee;
  };
  std::vector<std::vector<CallSite>> calls_of(graph.regions.size());
  for (const Region& region : graph.regions) {
    for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
      for (const std::string_view name : regions_run_by(region.nodes[id])) {
        const auto found = region_names_.find(name);
        if (found == region_names_.end()) continue;
        calls_of[index_of(region)].push_back({index_of(region), id, found->second.index});
        if (found->second.count == 1) continue;
        diagnostics.push_back(
            about(region, id,
                  diagnose(graph_rules::region_name_distinct, "{} regions are called {}",
                           found->second.count, quote(name))));
      }
    }
  }

  // A depth-first search with a stack of its own, because a file can nest without limit.
  enum class Visit { not_yet, open, closed };
  std::vector visits(graph.regions.size(), Visit::not_yet);
  std::vector<Index> depths(graph.regions.size());
  std::vector<Index> stack;
  if (!graph.regions.empty()) stack.push_back(0);
  while (!stack.empty()) {
    std::vector<CallSite>& calls = calls_of[stack.back()];
    visits[stack.back()] = calls.empty() ? Visit::closed : Visit::open;
    if (calls.empty()) {
      stack.pop_back();
      continue;
    }
    const auto [caller, node, callee] = calls.back();
    if (visits[callee] == Visit::not_yet) {
      stack.push_back(callee);
      continue;
    }
    calls.pop_back();
    depths[caller] = std::max(depths[caller], depths[callee] + 1);
    deepest_nesting = depths[0];
    if (visits[callee] == Visit::open) {
      diagnostics.push_back(
          about(graph.regions[caller], node,
                diagnose(graph_rules::no_recursion, "{} is run from inside itself",
                         quote(graph.regions[callee].name))));
    }
  }
}

}  // namespace tosaref
