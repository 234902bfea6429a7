#include "core/planes.h"

#include <algorithm>

namespace tosaref {
namespace {

/// A value and a scale have one size: a byte, or an fp64 in precise mode.
template <class Work>
void with_half_element(DType block_scaled, Work work) {
  block_scaled == DType::BlockFp64 ? work(std::uint64_t{}) : work(std::uint8_t{});
}

}  // namespace

TensorType value_plane(const TensorType& type) { return {value_type(type.dtype), type.shape}; }

TensorType scale_plane(const TensorType& type) {
  TensorType scales{type.dtype == DType::BlockFp64 ? DType::Fp64 : DType::Fp8UE8M0, type.shape};
  if (!scales.shape.empty()) scales.shape.back() = divide_up(scales.shape.back(), block_size);
  return scales;
}

Planes split_planes(const Tensor& tensor) {
  Planes planes{Tensor::allocate(value_plane(tensor.type)),
                Tensor::allocate(scale_plane(tensor.type))};
  with_half_element(tensor.type.dtype, [&]<class T>(T) {
    const T* pairs = tensor.data.as<T>();
    T* values = planes.values.data.as<T>();
    T* scales = planes.scales.data.as<T>();
    const Index count = tensor.type.shape.count();
    const Index blocks = planes.scales.type.shape.count();
    for (Index i : range(count)) values[i] = pairs[2 * i];
    for (Index i : range(blocks)) scales[i] = pairs[2 * std::min(i * block_size, count - 1) + 1];
  });
  return planes;
}

Tensor join_planes(const Planes& planes) {
  const auto& [dtype, shape] = planes.values.type;
  Tensor tensor = Tensor::allocate({block_scaled_type(dtype), shape});
  with_half_element(tensor.type.dtype, [&]<class T>(T) {
    const T* __restrict values = planes.values.data.as<T>();
    T* __restrict pairs = tensor.data.as<T>();
    const Index count = shape.count();
    const auto fill = [&](Index first, Index size) {
      const T scale = planes.scales.data.as<T>()[first / block_size];
      for (Index i = 0; i < size; ++i) {
        pairs[2 * (first + i)] = values[first + i];
        pairs[2 * (first + i) + 1] = scale;
      }
    };
    for (Index block : range(count / block_size)) fill(block * block_size, block_size);
    if (const Index rest = count % block_size; rest > 0) fill(count - rest, rest);
  });
  return tensor;
}

}  // namespace tosaref
