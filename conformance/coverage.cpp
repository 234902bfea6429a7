#include "conformance/coverage.h"

namespace tosaref {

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
