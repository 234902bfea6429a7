#include "debug/diff/mistakes/sums.h"

#include "debug/diff/mistakes/tampering.h"

namespace tosaref::mistakes {
namespace {

class Terms {
 public:
  Terms(const LoneOperator& lone, const Product& product)
      : sums_(lone.ask(dot_products_of)),
        values_(without_zero_point(lone, 0, product.input_zero_point)),
        weights_(without_zero_point(lone, product.weight, product.weight_zero_point)) {}

  std::span<const Term> of(Index offset, bool with_padding) {
    const Index channel = offset % sums_.channels;
    sums_.find_taps(offset / sums_.channels, taps_);
    terms_.clear();
    for (const DotProducts::Tap& tap : taps_) {
      const bool is_padding = tap.input == DotProducts::in_padding;
      if (is_padding && !with_padding) continue;
      for (Index term : range(sums_.depth)) {
        terms_.push_back({is_padding ? 0 : values_[sums_.input_at(tap, term, channel)],
                          weights_[sums_.weight_at(tap, term, channel)]});
      }
    }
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

  DotProducts sums_;
  std::vector<DotProducts::Tap> taps_;
  std::vector<double> values_;
  std::vector<double> weights_;
  std::vector<Term> terms_;
};

}  // namespace

Tensor with_sums(const LoneOperator& lone, const Sum& sum, bool multiplies_padding) {
  const Product product = lone.ask(product_of);
  Terms terms(lone, product);
  const std::vector<double> biases =
      product.bias == Product::absent ? std::vector{0.0} : numbers_of(lone.inputs[product.bias]);
  return made(lone.outputs.front().type, [&](Index i) {
    return sum(terms.of(i, multiplies_padding), biases[i % biases.size()]);
  });
}

}  // namespace tosaref::mistakes
