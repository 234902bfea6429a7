#include "reference_model/check/calls.h"

#include <algorithm>

#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

struct CallSite {
  Index caller;
  NodeId node;
  Index callee;
};

std::vector<CallSite> calls_in(CheckedGraph& checked, const Region& region) {
  std::vector<CallSite> calls;
  for (NodeId id = 0; id < std::ssize(region.nodes); ++id) {
    for (const std::string_view name : regions_run_by(region.nodes[id])) {
      const Index count = checked.count_regions_called(name);
      if (count > 0)
        calls.push_back(
            {checked.index_of(region), id, checked.index_of(*checked.find_region(name))});
      if (count > 1) {
        checked.report(region, id,
                       diagnose(graph_rules::region_name_distinct, "{} regions are called {}",
                                count, quote(name)));
      }
    }
  }
  return calls;
}

}  // namespace

void check_calls(CheckedGraph& checked) {
  const Graph& graph = checked.graph;
  std::vector<std::vector<CallSite>> calls_of;
  calls_of.reserve(graph.regions.size());
  for (const Region& region : graph.regions) calls_of.push_back(calls_in(checked, region));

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
    checked.deepest_nesting = depths[0];
    if (visits[callee] == Visit::open) {
      checked.report(graph.regions[caller], node,
                     diagnose(graph_rules::no_recursion, "{} is run from inside itself",
                              quote(graph.regions[callee].name)));
    }
  }
}

}  // namespace tosaref
