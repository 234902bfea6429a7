#include "quant/tensor_values.h"

#include <cmath>
#include <limits>

#include "quant/block_scale.h"

namespace tosaref {

void fill_blocks(const Tensor& tensor, const std::vector<double>& numbers) {
  with_element_type(tensor.type.dtype, [&]<class T>() {
    if constexpr (has_scale<T>) {
      for (Index first = 0; first < std::ssize(numbers); first += block_size) {
        const auto block =
            std::span(numbers).subspan(first, std::min(block_size, std::ssize(numbers) - first));
        const double scale = calc_block_scale(block, value_type(tensor.type.dtype));
        for (Index i : range(std::ssize(block))) {
          tensor.data.as<T>()[first + i] = {scaled_down<typename T::Value>(block[i], scale),
                                            round_to<typename T::Scale>(scale)};
        }
      }
    }
  });
}

Tensor tensor_of(TensorType type, const std::vector<double>& values) {
  Tensor tensor = Tensor::allocate(std::move(type));
  fill_with(tensor, [&](Index i) { return values[i % values.size()]; });
  return tensor;
}

Tensor shape_of(const Shape& entries) {
  return {{DType::Size, {entries.rank()}}, Buffer::copy_of(std::as_bytes(std::span(entries)))};
}

std::string elements_text(const Tensor& tensor) {
  std::string text;
  for (Index i : range(tensor.type.shape.count()))
    text += (i > 0 ? " " : "") + decimal_text(tensor.data.data(), tensor.type.dtype, i);
  return text;
}

std::vector<double> numbers_of(const Tensor& tensor) {
  std::vector<double> numbers(tensor.type.shape.count());
  for (Index i : range(std::ssize(numbers))) numbers[i] = number_at(tensor, i);
  return numbers;
}

}  // namespace tosaref
