#pragma once

#include "ops/call.h"

namespace tosaref {

/// The elements of one factor of a node's dot products, less their zero point. They are all 1 if
/// the node has no such input. MAX_POOL2D has int8 elements without a zero point.
class Factor {
 public:
  Factor(const Arguments& op, Role elements, Role zero_point) {
    if (const Operand* operand = op.find_input(elements)) {
      data_ = operand->bytes();
      read_ = number_reader(operand->dtype());
      is_int8_ = operand->dtype() == DType::Int8;
    }
    // That of any other type is 0, and must not change the sign of a -0.
    if (const Operand* operand = op.find_input(zero_point); operand != nullptr && is_int8_)
      zero_point_ = number_at(operand->bytes(), DType::Int8, 0);
  }

  [[nodiscard]] double operator[](Index at) const {
    if (data_ == nullptr) return 1;
    return is_int8_ ? static_cast<std::int8_t>(data_[at]) - zero_point_ : read_(data_, at);
  }

 private:
  const std::byte* data_ = nullptr;
  NumberReader read_ = nullptr;
  bool is_int8_ = false;
  double zero_point_ = 0;
};

}  // namespace tosaref
