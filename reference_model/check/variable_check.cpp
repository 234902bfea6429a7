#include "reference_model/check/variable_check.h"

#include <algorithm>
#include <unordered_set>

#include "ops/variable/access.h"
#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

void check_declarations(CheckedGraph& checked) {
  std::unordered_set<std::string_view> declared;
  for (const Region& region : checked.graph.regions) {
    for (const Value& value : region.values) {
      if (!value.is_variable) continue;
      const TensorType& first = checked.variables.all[checked.variables.find(value.name)]->type;
      if (first == value.type) continue;
      checked.report(value,
                     diagnose(graph_rules::variable_consistent, "{} in region {}, and {} before",
                              value.type, quote(region.name), first));
    }
    // Only the main region is sure to run. In any other, a run finds a second declaration.
    if (checked.index_of(region) > 0) continue;
    for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
      const Node& node = region.nodes[id];
      if (!is_of(node.op, Operation::declare) || node.inputs.size() != 1) continue;
      if (const Value& value = region.values[node.inputs[0]]; !declared.insert(value.name).second) {
        checked.report(value, diagnose(graph_rules::variable_declared_once, "a second one"))
            .attach_to(region, id);
      }
    }
  }
}

void check_type(CheckedGraph& checked, const Value& variable) {
  const Features offered = checked.options.offered;
  const Rows& rows = variable_rows();
  const auto row = std::ranges::find(rows, variable.type.dtype,
                                     [](const TypeRow& each) { return each.types[0]; });
  const Features wanted = row == rows.end() ? ext_variable : row->needs;
  checked.needs = checked.needs | implied_by(wanted);
  // Exporters keep other types in variables too, through IDENTITY. No device has to offer those.
  const bool is_offered =
      row == rows.end() ? (offered | draft) == all_features : unmet(wanted, offered).empty();
  if (!is_offered)
    checked.report(variable,
                   diagnose(graph_rules::variables_offered, "a variable of {}", variable.type));
}

}  // namespace

void check_variables(CheckedGraph& checked) {
  check_declarations(checked);
  for (const Value* variable : checked.variables.all) check_type(checked, *variable);
}

}  // namespace tosaref
