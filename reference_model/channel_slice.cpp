#include "reference_model/channel_slice.h"

#include <algorithm>

namespace tosaref {

Tensor ChannelSlice::of(const Tensor& whole) const {
  TensorType type = whole.type;
  const Index count = type.shape.back() = lone.outputs.front().type.shape.back();
  const Tensor part = Tensor::allocate(type);
  const Index size = element_size(type.dtype);
  for (Index row : range(part.type.shape.count() / count)) {
    std::copy_n(whole.data.data() + (row * whole.type.shape.back() + first) * size, count * size,
                part.data.data() + row * count * size);
  }
  return part;
}

std::optional<ChannelSlice> slice_around(const LoneOperator& lone, Index channel) {
  constexpr Index weights_in_slice = 1 << 18;
  const WeightLayout layout = lone.definition().weight_layout;
  if ((layout != WeightLayout::OHWI && layout != WeightLayout::NWC) ||
      lone.definition().takes(Role::scale))
    return std::nullopt;
  ChannelSlice slice{lone, 0};
  Tensor& weight = slice.lone[Role::weight];
  const Index axis = layout == WeightLayout::OHWI ? 0 : weight.type.shape.rank() - 2;
  const Index channels = weight.type.shape[axis];
  const Index count = divide_up(weights_in_slice, weight.type.shape.count() / channels);
  if (4 * count > channels || weight.type.shape.count(0, axis) > 1) return std::nullopt;

  slice.first = std::min(channel / count * count, channels - count);
  const auto cut = [&](Tensor& tensor, Index along) {
    const Index size = tensor.type.size_in_bytes() / channels;
    tensor.data = tensor.data.slice(slice.first * size, count * size);
    tensor.type.shape[along] = count;
  };
  cut(weight, axis);
  if (Tensor* bias = slice.lone.find(Role::bias); bias != nullptr && bias->type.shape.count() > 1)
    cut(*bias, 0);
  slice.lone.outputs.front().type.shape.back() = count;
  return slice;
}

}  // namespace tosaref
