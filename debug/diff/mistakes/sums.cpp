#include "debug/diff/mistakes/sums.h"

#include "debug/diff/mistakes/tampering.h"

namespace tosaref::mistakes {
namespace {

class Terms {
 public:
  explicit Terms(const LoneOperator& lone)
      : product_(lone.ask(product_of)),
        input_(lone.inputs.front().type.shape),
        weight_(lone.inputs[product_.weight].type.shape),
        output_(lone.outputs.front().type.shape),
        values_(without_zero_point(lone, 0, product_.input_zero_point)),
        weights_(without_zero_point(lone, product_.weight, product_.weight_zero_point)) {}

  std::span<const Term> of(Index offset, bool with_padding) {
    terms_.clear();
    product_.is_matrix_product() ? add_row(offset) : add_window(offset, with_padding);
    return terms_;
  }

 private:
  static std::vector<double> without_zero_point(const LoneOperator& lone, int operand,
                                                int zero_point) {
    std::vector<double> numbers = numbers_of(lone.inputs[operand]);
    const double zero = is_floating_point(lone.dtype()) ? 0 : number_at(lone.inputs[zero_point], 0);
    for (double& each : numbers) each -= zero;
    return numbers;
  }

  void add_row(Index offset) {
    const Index H = output_.end()[-2];
    const Index W = output_.back();
    const Index C = product_.length;
    const Index n = offset / (H * W);
    const Index row =
        (product_.batches.matrix_of(product_.batches.input, n) * H + offset / W % H) * C;
    const Index matrix = product_.batches.matrix_of(product_.batches.weight, n) * C * W;
    const bool has_columns = product_.layout == WeightLayout::NCW;
    for (Index c : range(C))
      terms_.push_back(
          {values_[row + c],
           weights_[matrix + (has_columns ? c * W + offset % W : offset % W * C + c)]});
  }

  /// The input's pixel under a position of the kernel, or -1 in the padding.
  [[nodiscard]] Index pixel_under(const Shape& at, const Shape& tap) const {
    Index pixel = at.front();
    for (Index axis : range(tap.rank())) {
      const WindowAxis& along = product_.window.axes[axis];
      Index position = along.input_at(at[axis + 1], tap[axis]);
      if (product_.operation == Operation::transposed_convolution) {
        const Index spread = at[axis + 1] - along.pad_before - tap[axis];
        position = spread % along.stride == 0 ? spread / along.stride : -1;
      }
      if (position < 0 || position >= input_[axis + 1]) return -1;
      pixel = pixel * input_[axis + 1] + position;
    }
    return pixel;
  }

  void add_window(Index offset, bool with_padding) {
    const Shape at = output_.index_of(offset);
    const Shape kernel = product_.window.kernel();
    const Index channels = input_.back();
    Shape tap(kernel.size());
    for (Index k = 0; k < kernel.count(); ++k, kernel.advance(tap)) {
      const Index pixel = pixel_under(at, tap);
      if (pixel < 0 && !with_padding) continue;
      const auto value = [&](Index channel) {
        return pixel < 0 ? 0 : values_[pixel * channels + channel];
      };
      if (product_.is_depthwise()) {
        terms_.push_back(
            {value(at.back() / weight_.back()), weights_[k * output_.back() + at.back()]});
        continue;
      }
      const Index first = (at.back() * kernel.count() + k) * channels;
      for (Index c : range(channels)) terms_.push_back({value(c), weights_[first + c]});
    }
  }

  Product product_;
  Shape input_;
  Shape weight_;
  Shape output_;
  std::vector<double> values_;
  std::vector<double> weights_;
  std::vector<Term> terms_;
};

}  // namespace

Tensor with_sums(const LoneOperator& lone, const Sum& sum, bool multiplies_padding) {
  Terms terms(lone);
  const int bias = lone.ask(product_of).bias;
  const std::vector<double> biases =
      bias == Product::absent ? std::vector{0.0} : numbers_of(lone.inputs[bias]);
  return made(lone.outputs.front().type, [&](Index i) {
    return sum(terms.of(i, multiplies_padding), biases[i % biases.size()]);
  });
}

}  // namespace tosaref::mistakes
