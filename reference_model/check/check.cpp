#include "reference_model/check/check.h"

#include "quant/float_environment.h"
#include "reference_model/check/calls.h"
#include "reference_model/check/dynamic_shapes.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/check/region_check.h"
#include "reference_model/check/variable_check.h"

namespace tosaref {

CheckedGraph check_graph(Graph graph, Options options) {
  const DefaultFloatEnvironment rounding;
  CheckedGraph checked(std::move(graph), std::move(options));
  if (checked.graph.regions.empty())
    checked.diagnostics.push_back(diagnose(graph_rules::has_region, "none"));
  check_variables(checked);
  for (Region& region : checked.graph.regions) check_region(checked, region);
  check_calls(checked);
  check_shapes_resolved(checked);
  return checked;
}

}  // namespace tosaref
