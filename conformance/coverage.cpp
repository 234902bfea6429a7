#include "conformance/coverage.h"

namespace tosaref {

Op operator_under_test(const Graph& graph) {
  if (graph.regions.empty()) return Op::UNKNOWN;
  Op found = Op::UNKNOWN;
  for (const Node& node : graph.regions.front().nodes) {
    if (is_constant_node(node.op)) continue;
    if (found != Op::UNKNOWN) return Op::UNKNOWN;
    found = node.op;
  }
  return found;
}

const TypeRow* row_under_test(const CheckedGraph& checked, Op op) {
  const std::vector<Node>& nodes = checked.graph.regions.front().nodes;
  for (Index id = std::ssize(nodes) - 1; id >= 0; --id) {
    if (nodes[id].op == op) return checked.regions.front().nodes[id].row;
  }
  return nullptr;
}

std::string row_label(const TypeRow& row) {
  std::string label;
  for (const DType dtype : row.types) {
    if (dtype != DType::Unknown) label.append(label.empty() ? "" : ", ").append(to_string(dtype));
  }
  return label.empty() ? "any" : label;
}

}  // namespace tosaref
