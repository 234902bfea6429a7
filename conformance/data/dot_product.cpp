#include "conformance/data/dot_product.h"

#include <algorithm>
#include <cmath>

#include "core/diagnostic.h"
#include "core/text.h"
#include "ops/node.h"
#include "quant/maths.h"
#include "quant/number_format.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

constexpr Rule described_fully{Verdict::not_run, "data_gen.dot_product",
                               "an operator, a data set and a kernel as in Appendix A"};

/// set_data(set, 0), set_data(set, 1) and so on.
class Sequence {
 public:
  explicit Sequence(Index set)
      : multiplier_(static_cast<std::uint32_t>(8 * set + 1) * 0x705A5E75) {}

  float next() {
    state_ = state_ * multiplier_ + 1;
    const float sign = state_ >> 31 == 0 ? 1 : -1;
    return sign * static_cast<float>(state_ & 0x7FFFFFFF) / 0x1p31F;
  }

 private:
  std::uint32_t multiplier_;
  std::uint32_t state_ = 1;
};

/// B: the largest number of both input types whose square does not overflow the output.
float largest_factor(DType input, DType other, DType output) {
  double factor = std::sqrt(format_of(output).highest);
  for (const DType dtype : {DType::Fp32, output, input, other, input}) {
    // Block-scaled data starts as fp32.
    if (!is_floating_point(dtype) || is_block_scaled(dtype)) continue;
    const NumberFormat format = format_of(dtype);
    factor = std::min(factor, format.highest);
    factor = std::floor(factor / format.ulp(factor)) * format.ulp(factor);
  }
  return static_cast<float>(factor);
}

/// tosa_pro_fp_data for i = 0, 1, 2 and so on. Which steps are fp32 follows Arm's generator.
class Generator {
 public:
  Generator(const DotProductData& data, DType dtype, Index parameter)
      : data_(data),
        parameter_(parameter),
        bound_(largest_factor(data.operand_type == DType::Unknown ? dtype : data.operand_type,
                              data.other_type, data.output_type)),
        own_(3 * data.set + parameter),
        choice_(3 * data.set),
        value_(3 * data.set + 1) {}

  float next(Index k) {
    const auto length = static_cast<double>(data_.length);
    if (parameter_ == 2 && data_.set != 1) return 0;
    switch (data_.set) {
      case 0: return one_side_zero(1);
      case 1: {
        const float centre = own_.next() < 0 ? -0.75F : 0.75F;
        const float value = centre + 0.25F * own_.next();
        if (parameter_ == 2) return bound_ * bound_ / static_cast<float>(length + 1) * value;
        return static_cast<float>(bound_ / std::sqrt(length + 1) * value);
      }
      case 2: {
        const auto value = static_cast<float>(own_.next() / std::sqrt(length));
        return k == 0 ? 1 : value;
      }
      case 3: {
        const float first = own_.next();
        const float value = static_cast<float>(maths::exp(2 * first)) * own_.next();
        return k == 0 ? std::copysign(16.0F, first) : value;
      }
      case 4: {
        const float value = one_side_zero(bound_ / std::sqrt(length));
        return k == data_.length / 2 ? (is_zero_ ? -0.5F : 0.5F) : value;
      }
      default:
        return static_cast<float>(bound_ / std::sqrt(length + (data_.follows_arm ? 1 : 0)) *
                                  own_.next());
    }
  }

 private:
  /// Where the input has a value the weight has a zero, and the other way round.
  float one_side_zero(double scale) {
    is_zero_ = (choice_.next() < 0) == (parameter_ == 0);
    const auto value = static_cast<float>(scale * value_.next());
    return is_zero_ ? 0 : value;
  }

  const DotProductData& data_;
  Index parameter_;
  float bound_;
  Sequence own_;
  Sequence choice_;
  Sequence value_;
  bool is_zero_ = false;
};

/// k, an element's place in its dot product, counts through a block that repeats over the tensor.
/// This is that block's shape.
Shape kernel_block(const DotProductData& data, const Shape& shape) {
  const auto require = [&](bool holds) {
    if (holds) return;
    fail(described_fully, "input {} of {}, with shape {}, kernel {} and axis {}",
         data.input_position, data.op, shape, data.kernel, data.axis);
  };
  Shape block(shape.size(), 1);
  const auto along = [&](Index axis) {
    require(0 <= axis && axis < shape.rank());
    block[axis] = shape[axis];
    return block;
  };

  require(find_operator(data.op) != nullptr);
  const Operator& definition = *find_operator(data.op);
  const WeightLayout layout = definition.weight_layout;
  if (definition.is(Operation::matrix_product))
    return along(shape.rank() - (layout == WeightLayout::NCW && data.input_position != 0 ? 2 : 1));
  if (definition.is(Family::reduction) && definition.is(Operation::add)) return along(data.axis);
  if (definition.is(Family::transform)) return along(1), along(2);
  require(definition.is(Family::product) || definition.is(Operation::mean));
  if (data.input_position == 2) return along(0);
  const bool is_depthwise = layout == WeightLayout::HWIM;
  if (is_depthwise && data.input_position == 1) return along(0), along(1);

  require(data.kernel.rank() <= 3 && shape.rank() == data.kernel.rank() + 2 &&
          std::ranges::all_of(data.kernel, [](Index size) { return size > 0 && size < 1 << 16; }));
  std::ranges::copy(data.kernel, block.begin() + 1);
  return is_depthwise ? block : along(shape.rank() - 1);
}

}  // namespace

void fill_dot_product(const Tensor& tensor, const DotProductData& data) {
  const auto& [dtype, shape] = tensor.type;
  if (data.set < 0 || data.set >= dot_product_sets || data.length < 1 ||
      !is_floating_point(dtype) || !is_floating_point(data.output_type) ||
      !is_supported(data.output_type)) {
    fail(described_fully, "set {} of length {}, from {} to {}", data.set, data.length, dtype,
         data.output_type);
  }
  const Shape block = kernel_block(data, shape);

  // An FFT's imaginary part continues the sequence of its real part.
  const bool is_imaginary = is_of(data.op, Family::transform) && data.input_position == 1;
  Generator generator(data, dtype, is_imaginary ? 0 : data.input_position);
  for (Index i = 0; is_imaginary && i < shape.count(); ++i) generator.next(0);

  Shape index(shape.size());
  fill_with(tensor, [&](Index /*offset*/) {
    Index k = 0;
    for (Index axis : range(shape.rank())) k = k * block[axis] + index[axis] % block[axis];
    shape.advance(index);
    return generator.next(k);
  });
}

}  // namespace tosaref
