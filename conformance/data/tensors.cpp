#include "conformance/data/tensors.h"

#include <cmath>
#include <limits>

#include "quant/block_scale.h"
#include "quant/number_format.h"

namespace tosaref {

void fill_blocks(const Tensor& tensor, const std::vector<double>& numbers) {
  with_element_type(tensor.type.dtype, [&]<class T>() {
    if constexpr (has_scale<T>) {
      for (Index first = 0; first < std::ssize(numbers); first += block_size) {
        const auto block =
            std::span(numbers).subspan(first, std::min(block_size, std::ssize(numbers) - first));
        const double scale = block_scale(block, value_type(tensor.type.dtype));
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

std::vector<double> special_values(DType dtype) {
  if (dtype == DType::Bool) return {0, 1};
  const NumberFormat format = format_of(dtype);
  const double highest = format.highest;
  if (!is_floating_point(dtype)) {
    const double half = std::ceil(highest / 2);
    return {0, 1, -1, 2, -2, half, -half, highest - 1, highest, format.lowest + 1, format.lowest};
  }

  if (dtype == DType::Fp8UE8M0)
    return {std::nan(""), format.lowest, 2 * format.lowest, 0x1p-15, 0.5, 1, 2, 0x1p15,
            highest / 2,  highest};
  const double step = format.ulp(1);
  std::vector<double> values{std::numeric_limits<double>::quiet_NaN()};
  for (const double magnitude : {0.0, format.normal_min * step, format.normal_min * (1 - step),
                                 format.normal_min, 0.5, 1 - step / 2, 1.0, 1 + step, 2.5, 128.0,
                                 highest, std::numeric_limits<double>::infinity()}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

}  // namespace tosaref
