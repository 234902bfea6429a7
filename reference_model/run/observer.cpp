#include "reference_model/run/observer.h"

namespace tosaref {

Tensor FinishedStep::tensor(ValueId id) const {
  const Value& value = region.values[id];
  // Packed weights have no address, because a kernel reads them where they lie.
  return Tensor::borrow(value.type,
                        addresses[id] == nullptr ? value.elements().data() : addresses[id]);
}

std::vector<Tensor> FinishedStep::tensors(std::span<const ValueId> ids) const {
  std::vector<Tensor> borrowed;
  borrowed.reserve(ids.size());
  for (const ValueId id : ids) borrowed.push_back(tensor(id));
  return borrowed;
}

}  // namespace tosaref
