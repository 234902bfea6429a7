#include <algorithm>

#include "conformance/catalogue/catalogue.h"
#include "ops/node.h"
#include "quant/tensor_values.h"
#include "reference_model/check/variables.h"

namespace tosaref {
namespace {

/// The encoding of Arm's translator, which also needs each variable to have data.
void encode_with_identity(Graph& graph) {
  const Variables variables(graph);
  std::vector<Buffer> initial;
  initial.reserve(variables.all.size());
  for (const Value* each : variables.all)
    initial.push_back(each->has_data() ? each->data : tensor_of(each->type, {1}).data);
  for (Region& region : graph.regions) {
    for (Value& value : region.values) {
      if (value.is_variable) value.data = initial[variables.find(value.name)];
    }
    std::erase_if(region.nodes,
                  [](const Node& node) { return is_of(node.op, Operation::declare); });
    for (Node& node : region.nodes) {
      if (is_of(node.op, Family::variable)) node.op = Op::IDENTITY;
    }
  }
}

}  // namespace

void add_identity_twins(std::vector<Recipe>& recipes) {
  for (Index i : range(std::ssize(recipes))) {
    if (!is_of(recipes[i].op, Family::variable) || recipes[i].breaks_rule) continue;
    Recipe twin = recipes[i];
    twin.name += "_as_identity";
    twin.rule = nullptr;
    twin.make = [make = recipes[i].make](Random& random) {
      TestCase test = make(random);
      encode_with_identity(test.graph);
      return test;
    };
    recipes.push_back(std::move(twin));
  }
}

}  // namespace tosaref
