#pragma once

#include "conformance/catalogue/sketch.h"

namespace tosaref {

/// Makes one test of several sketches.
class Assembly {
 public:
  /// Adds the operator, and returns its first result. Its first operands are `fed`, and the others
  /// the sketch's own inputs and constants.
  ValueId add(const LoneOperator& lone, const std::vector<ValueId>& fed = {});
  ValueId input(const Tensor& tensor);
  /// Makes it a result of the test.
  void show(ValueId value);

  [[nodiscard]] TestCase test() const;

  RegionBuilder main;

 private:
  std::vector<Tensor> inputs_;
};

}  // namespace tosaref
