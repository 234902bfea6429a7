#pragma once

#include "ops/operator.h"

namespace tosaref {

/// A node of a graph as the functions of ops/ take it. An input without data is not known.
class NodeOperands {
 public:
  /// No input is known.
  NodeOperands(const Region& region, const Node& node);
  /// `addresses` are by ValueId.
  NodeOperands(const Region& region, const Node& node, std::span<std::byte* const> addresses);
  /// `inputs` are in the node's order.
  NodeOperands(const Region& region, const Node& node, const std::vector<Tensor>& inputs);

  /// The inputs that are constants of the file are known.
  static NodeOperands with_constants(const Region& region, const Node& node);

  [[nodiscard]] Arguments arguments() const;

 private:
  void give(Index input, std::byte* data) { operands_[input] = {operands_[input].value(), data}; }

  const Node& node_;
  std::vector<Operand> operands_;  ///< the inputs, then the outputs
};

}  // namespace tosaref
