#include "reference_model/checked_graph.h"

#include <algorithm>
#include <unordered_set>

#include "ops/signature.h"
#include "quant/float_environment.h"
#include "reference_model/graph_rules.h"
#include "reference_model/plugin.h"
#include "reference_model/precise.h"
#include "reference_model/value_check.h"

namespace tosaref {
namespace {

std::vector<std::string_view> regions_run_by(const Node& node) {
  const Attributes& names = node.attributes();
  if (node.op == Op::COND_IF) return {names.then_graph, names.else_graph};
  if (node.op == Op::WHILE_LOOP) return {names.cond_graph, names.body_graph};
  return {};
}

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
  for (const Region& region : graph.regions) check_region(region);
  check_calls();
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
    const bool is_offered = row == rows.end() ? options.offered == all_features
                                              : unmet(wanted, options.offered).empty();
    if (is_offered) continue;
    diagnostics.push_back(about(
        *variable, diagnose(graph_rules::variables_offered, "a variable of {}", variable->type)));
  }
}

void CheckedGraph::check_region(const Region& region) {
  const auto is_shared = [&](const Value& value) {
    return value.is_variable && variable_names_.at(value.name).count > 1;
  };
  CheckedRegion& checked = regions.emplace_back();
  const Dataflow& flow = checked.flow = trace_dataflow(region, is_shared, diagnostics);
  check_interface(region, flow);

  std::vector<bool> is_usable(region.values.size(), true);
  for (Index id : range(std::ssize(region.values))) {
    const Value& value = region.values[id];
    if (value.is_duplicate) {
      diagnostics.push_back(about(
          value,
          diagnose(graph_rules::name_distinct, "a second one in region {}", quote(region.name))));
    }
    if (!flow.is_used[id]) continue;
    if (std::optional<Diagnostic> fault = check_value(value, flow.source[id], options)) {
      is_usable[id] = leaves_value_usable(*fault);
      diagnostics.push_back(*std::move(fault));
    }
  }

  checked.nodes.resize(region.nodes.size());
  std::vector<Operand> operands;
  for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
    const Node& node = region.nodes[id];
    if (find_operator(node.op) == nullptr) {
      diagnostics.push_back(
          about(region, id,
                diagnose(graph_rules::operator_supported, "{} (number {} in the file format)",
                         node.op, static_cast<std::uint32_t>(node.op))));
      continue;
    }
    // An operator's rules read its inputs, but only compare its outputs.
    const auto usable = [&](ValueId value) -> bool { return is_usable[value]; };
    const auto described = [&](ValueId value) {
      return is_supported(region.values[value].type.dtype);
    };
    const bool reads_outputs = is_constant_node(node.op) || node.op == Op::CUSTOM;
    if (!std::all_of(node.inputs.begin(), node.inputs.end(), usable) ||
        !std::all_of(node.outputs.begin(), node.outputs.end(), described) ||
        (reads_outputs && !std::all_of(node.outputs.begin(), node.outputs.end(), usable))) {
      continue;
    }
    operands.clear();
    for (const auto* list : {&node.inputs, &node.outputs}) {
      for (const ValueId value : *list) {
        const bool is_known = flow.source[value] == Source::constant;
        operands.emplace_back(region.values[value],
                              is_known ? region.values[value].data.data() : nullptr,
                              flow.has_constant_node[value]);
      }
    }
    checked.nodes[id] = check_node(region, id, operands);
  }
}

CheckedNode CheckedGraph::check_node(const Region& region, NodeId id,
                                     const std::vector<Operand>& operands) {
  const Node& node = region.nodes[id];
  const std::span all(operands);
  Check op({*find_operator(node.op), node, all.first(node.inputs.size()),
            all.subspan(node.inputs.size())},
           *this);
  CheckedNode checked;
  if (const TypeRow* row = check_signature(op)) {
    check_rules(op);
    check_offered(op, options.offered);
    needs = needs | implied_by(op.needs);
    checked = {row, has_run_time_constants(op)};
  }
  for (Diagnostic& each : op.diagnostics) diagnostics.push_back(about(region, id, std::move(each)));
  return checked;
}

void CheckedGraph::check_interface(const Region& region, const Dataflow& flow) {
  const auto refuse_shape = [&](ValueId id, std::string_view role) {
    if (region.values[id].type.dtype != DType::Size) return;
    diagnostics.push_back(about(
        region.values[id], diagnose(graph_rules::interface_is_tensor,
                                    "a shape_t as {} of region {}", role, quote(region.name))));
  };
  // A test with lazily generated data lists its CONST_SHAPEs as inputs too.
  for (const ValueId id : region.inputs) {
    if (!flow.has_constant_node[id]) refuse_shape(id, "an input");
  }
  for (const ValueId id : region.outputs) refuse_shape(id, "an output");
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
