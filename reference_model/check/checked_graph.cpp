#include "reference_model/check/checked_graph.h"

#include <algorithm>

#include "reference_model/run/plugin.h"

namespace tosaref {

CheckedGraph::CheckedGraph(Graph unchecked, Options chosen)
    : graph(std::move(unchecked)),
      options(std::move(chosen)),
      regions(graph.regions.size()),
      variables(graph) {
  for (const Region& region : graph.regions) {
    ++region_names_.try_emplace(region.name, Named{index_of(region)}).first->second.count;
  }
}

const Region* CheckedGraph::find_region(std::string_view name) const {
  const auto found = region_names_.find(name);
  return found == region_names_.end() ? nullptr : &graph.regions[found->second.first];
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

Index CheckedGraph::count_regions_called(std::string_view name) const {
  const auto found = region_names_.find(name);
  return found == region_names_.end() ? 0 : found->second.count;
}

Diagnostic& CheckedGraph::report(const Value& value, Diagnostic diagnostic) {
  diagnostic.tensor = value.name;
  diagnostic.source = value.source;
  return diagnostics.emplace_back(std::move(diagnostic));
}

void CheckedGraph::report(const Region& region, NodeId node, Diagnostic diagnostic) {
  diagnostics.emplace_back(std::move(diagnostic)).attach_to(region, node);
}

}  // namespace tosaref
