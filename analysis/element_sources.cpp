#include "analysis/element_sources.h"

#include "reference_model/lone_operator.h"

namespace tosaref {

bool is_moved(const Arguments& op, Index input) { return op.inputs[input].dtype() != DType::Size; }

Tensor moved_labels(const Arguments& op, const std::vector<Tensor>& labels) {
  std::vector<Tensor> operands;
  auto next = labels.begin();
  for (Index i : range(std::ssize(op.inputs)))
    operands.push_back(is_moved(op, i) ? *next++ : shape_of(op.inputs[i].entries()));
  const TensorType result{DType::Int32, op.output().shape()};
  if (op.definition.is(Operation::copy)) return {result, operands.front().data};
  LoneOperator lone(op.node.op, operands, {result}, op.attributes);
  lone.options.threads = 1;
  return lone.run().front();
}

}  // namespace tosaref
