#include "conformance/catalogue/assembly.h"

namespace tosaref {

ValueId Assembly::input(const Tensor& tensor) {
  inputs_.push_back(tensor);
  return main.input(tensor.type);
}

ValueId Assembly::add(const LoneOperator& lone, const std::vector<ValueId>& fed) {
  std::vector<ValueId> operands = fed;
  for (const LoneOperator::Slot& slot : std::span(lone.inputs).subspan(fed.size()))
    operands.push_back(slot.source == LoneOperator::Slot::constant ? main.constant(slot)
                                                                   : input(slot));
  return main.add(lone.op, operands, lone.outputs.front().type, lone.attributes);
}

void Assembly::show(ValueId value) {
  main.output(value, fmt::format("result-{}", main.region.outputs.size()));
}

TestCase Assembly::test() const {
  return {.graph = {.regions = {main.region}}, .inputs = inputs_, .states_accuracy = false};
}

}  // namespace tosaref
