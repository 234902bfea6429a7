#pragma once

#include <string>
#include <utility>

#include "core/buffer.h"
#include "core/dtype.h"
#include "core/shape.h"

namespace tosaref {

struct TensorType {
  DType dtype = DType::Unknown;
  Shape shape;

  [[nodiscard]] Index size_in_bytes() const { return shape.count() * element_size(dtype); }
  bool operator==(const TensorType&) const = default;
};

inline std::string to_string(const TensorType& type) {
  return std::string(to_string(type.dtype)) + to_string(type.shape);
}

/// Elements in row-major order, each of element_size() bytes. A bool is 0 or 1.
struct Tensor {
  TensorType type;
  Buffer data;

  static Tensor allocate(TensorType type) {
    Buffer data = Buffer::allocate(type.size_in_bytes());
    return {std::move(type), std::move(data)};
  }

  /// The memory stays its owner's, and must outlive the tensor.
  static Tensor borrow(const TensorType& type, std::byte* data) {
    return {type, Buffer({std::shared_ptr<std::byte>(), data}, type.size_in_bytes())};
  }

  /// With memory of its own.
  [[nodiscard]] Tensor copy() const {
    return {type, Buffer::copy_of(data.bytes().first(type.size_in_bytes()))};
  }
};

}  // namespace tosaref
