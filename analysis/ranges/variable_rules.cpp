#include "analysis/ranges/variable_rules.h"

#include "ops/node.h"
#include "ops/variable/access.h"
#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

void declare(const Value& value, bool is_declared_elsewhere, VariableState& variable) {
  if (variable.may_not_exist && value.has_data()) {
    variable.contents = variable.contents | Ranges({value.type, value.elements()});
  } else if (variable.may_not_exist && is_declared_elsewhere) {
    variable.contents = variable.contents | Ranges(value.type.shape.rank(), {0, 0});
    variable.may_be_unwritten = true;
  }
  variable.may_not_exist = variable.may_be_unseen = false;
  variable.may_be_seen = true;
}

}  // namespace

void check_variable_access(const Variables& declared, const Region& region, const Node& node,
                           State& state, std::vector<Condition>& conditions) {
  // An IDENTITY that stands for an access has that operator's attribute table.
  const Op access = is_of(node.op, Family::variable) ? node.op : node.attribute_table;
  if (!is_of(access, Family::variable) || !find_operator(node.op)->can_break(variable_declared))
    return;
  const bool is_write = find_operator(access)->gives(Role::variable);
  const Value& value = region.values[(is_write ? node.outputs : node.inputs).front()];
  if (!value.is_variable) return;
  const Index index = declared.find(value.name);
  VariableState& variable = state.variables[index];
  const auto require = [&](const Rule& rule, bool may_happen, std::string_view what) {
    keep_worst(conditions, unless(may_happen, rule, what));
  };

  if (is_of(node.op, Operation::declare)) {
    require(graph_rules::variable_declared_once, variable.may_be_seen,
            "the variable may be declared twice");
    declare(value, declared.count_declaring_nodes(index) > 1, variable);
  } else if (is_write) {
    require(variable_declared, variable.may_be_unseen, "its VARIABLE may not have run");
  } else {
    require(variable_declared, variable.may_not_exist, "its VARIABLE may not have run");
    require(variable_written, variable.may_be_unwritten, "the variable may have no value");
  }
}

}  // namespace tosaref
