#pragma once

#include "ops/operator.h"
#include "reference_model/run/observer.h"

namespace tosaref {

/// A node of a graph as the functions of ops/ take it. An input without data is not known.
class NodeOperands {
 public:
  NodeOperands(const Region& region, const Node& node, const std::vector<Tensor>& inputs)
      : node_(node) {
    for (Index i : range(std::ssize(node.inputs)))
      inputs_.emplace_back(region.values[node.inputs[i]], inputs[i].data.data());
    for (const ValueId id : node.outputs) outputs_.emplace_back(region.values[id], nullptr);
  }

  [[nodiscard]] Arguments arguments() const {
    return {*find_operator(node_.op), node_, inputs_, outputs_};
  }

 private:
  const Node& node_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
};

/// Some tensors of a step, in the run's own memory.
inline std::vector<Tensor> tensors_in(const FinishedStep& step, const std::vector<ValueId>& ids) {
  std::vector<Tensor> tensors;
  for (const ValueId id : ids) {
    const Value& value = step.region.values[id];
    std::byte* data = step.addresses[id];
    // A kernel reads packed weights where they lie.
    tensors.push_back(Tensor::borrow(value.type, data == nullptr ? value.elements().data() : data));
  }
  return tensors;
}

}  // namespace tosaref
