#include "reference_model/check/dataflow.h"

#include <algorithm>
#include <queue>

#include "reference_model/check/graph_rules.h"

namespace tosaref {
namespace {

void report(std::vector<Diagnostic>& diagnostics, Diagnostic diagnostic, const Value& value) {
  diagnostic.tensor = value.name;
  diagnostic.source = value.source;
  diagnostics.push_back(std::move(diagnostic));
}

void find_sources(const Region& region, Dataflow& flow, std::vector<Diagnostic>& diagnostics) {
  for (const ValueId id : region.inputs) {
    if (std::exchange(flow.source[id], Source::input) == Source::input) {
      report(diagnostics, diagnose(graph_rules::one_source, "it is listed twice as an input"),
             region.values[id]);
    }
    flow.is_used[id] = true;
  }
  for (const ValueId id : region.outputs) flow.is_used[id] = true;

  for (NodeId n = 0; n < std::ssize(region.nodes); ++n) {
    const Node& node = region.nodes[n];
    for (const ValueId id : node.inputs) flow.is_used[id] = true;
    for (const ValueId id : node.outputs) {
      flow.is_used[id] = true;
      if (is_constant_node(node.op) && !region.values[id].is_variable)
        flow.has_constant_node[id] = true;
      // A constant that is also listed as an input takes its value from the input.
      const bool is_supplied = is_constant_node(node.op) && flow.source[id] == Source::input;
      if (region.values[id].is_variable || is_supplied) continue;
      if (flow.source[id] != Source::none) {
        report(diagnostics,
               diagnose(graph_rules::one_source, "it is written here, and is also {}",
                        flow.source[id] == Source::input ? "an input" : "written earlier"),
               region.values[id]);
        diagnostics.back().attach_to(region, n);
      } else if (is_constant_node(node.op)) {
        flow.source[id] = Source::constant;
      } else {
        flow.source[id] = Source::computed;
        flow.producer[id] = n;
      }
    }
  }

  for (Index id : range(std::ssize(region.values))) {
    const Value& value = region.values[id];
    if (value.is_variable) {
      flow.source[id] = Source::variable;
      flow.is_used[id] = true;
    } else if (flow.source[id] == Source::none && flow.is_used[id] && value.has_data()) {
      flow.source[id] = Source::constant;
    } else if (flow.source[id] == Source::none && flow.is_used[id] && value.is_declared) {
      report(diagnostics,
             diagnose(graph_rules::has_source, "region {} uses it, and nothing gives it a value",
                      quote(region.name)),
             value);
    }
  }
}

struct Edge {
  NodeId from;
  NodeId to;
  ValueId through;  ///< negative where only control flow orders the two
};

/// Sorted by `to`.
std::vector<Edge> find_edges(const Region& region, const Dataflow& flow,
                             const std::function<bool(const Value&)>& is_shared) {
  std::vector<Edge> edges;
  std::vector<NodeId> last_toucher(region.values.size(), no_node);
  NodeId last_shared_toucher = no_node;
  const bool has_shared = std::any_of(region.values.begin(), region.values.end(), is_shared);
  for (NodeId n = 0; n < std::ssize(region.nodes); ++n) {
    const Node& node = region.nodes[n];
    const auto follow = [&](NodeId& last, ValueId through) {
      if (last != no_node && last != n) edges.push_back({last, n, through});
      last = n;
    };
    const auto touch = [&](ValueId id) {
      if (flow.source[id] != Source::variable) return;
      follow(is_shared(region.values[id]) ? last_shared_toucher : last_toucher[id], id);
    };
    for (const ValueId id : node.inputs) {
      if (flow.producer[id] != no_node) edges.push_back({flow.producer[id], n, id});
      touch(id);
    }
    for (const ValueId id : node.outputs) touch(id);
    if (is_control_flow(node.op) && has_shared) follow(last_shared_toucher, -1);
  }
  return edges;
}

/// Every node that still waits has a predecessor that waits, so walking backwards finds a cycle.
Diagnostic describe_cycle(const Region& region, const std::vector<Edge>& edges,
                          const std::vector<int>& waiting_for) {
  std::vector<const Edge*> back(region.nodes.size());
  NodeId start = no_node;
  for (const Edge& edge : edges) {
    if (waiting_for[edge.from] > 0) back[start = edge.to] = &edge;
  }
  for (std::size_t step = 0; step < back.size(); ++step) start = back[start]->from;

  std::vector<std::string> names;
  NodeId at = start;
  do {
    if (back[at]->through >= 0) names.push_back(region.values[back[at]->through].name);
    at = back[at]->from;
  } while (at != start);
  std::reverse(names.begin(), names.end());
  Diagnostic diagnostic = diagnose(graph_rules::no_cycle, "a cycle through {}", quote_list(names));
  diagnostic.attach_to(region, start);
  return diagnostic;
}

void schedule(const Region& region, std::vector<Edge> edges, Dataflow& flow,
              std::vector<Diagnostic>& diagnostics) {
  const auto by_origin = [](const Edge& a, const Edge& b) { return a.from < b.from; };
  std::stable_sort(edges.begin(), edges.end(), by_origin);
  std::vector<int> waiting_for(region.nodes.size());
  for (const Edge& edge : edges) ++waiting_for[edge.to];

  // The file is walked once. Only a node that the walk has passed needs the queue.
  std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> ready;
  for (NodeId walked = 0; walked < std::ssize(region.nodes); ++walked) {
    if (waiting_for[walked] == 0) ready.push(walked);
    while (!ready.empty()) {
      const NodeId node = flow.order.emplace_back(ready.top());
      ready.pop();
      auto edge = std::lower_bound(edges.begin(), edges.end(), Edge{.from = node}, by_origin);
      for (; edge != edges.end() && edge->from == node; ++edge) {
        if (--waiting_for[edge->to] == 0 && edge->to <= walked) ready.push(edge->to);
      }
    }
  }
  if (flow.order.size() < region.nodes.size()) {
    diagnostics.push_back(describe_cycle(region, edges, waiting_for));
  }
}

}  // namespace

Dataflow trace_dataflow(const Region& region, const std::function<bool(const Value&)>& is_shared,
                        std::vector<Diagnostic>& diagnostics) {
  const std::size_t count = region.values.size();
  Dataflow flow{.source = std::vector(count, Source::none),
                .producer = std::vector(count, no_node),
                .has_constant_node = std::vector(count, false),
                .is_used = std::vector(count, false)};
  find_sources(region, flow, diagnostics);
  schedule(region, find_edges(region, flow, is_shared), flow, diagnostics);
  return flow;
}

}  // namespace tosaref
