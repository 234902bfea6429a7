#include "search/probe/specimen.h"

#include <cmath>

#include "ops/decode.h"
#include "reference_model/plan/datapath_entries.h"

namespace tosaref {
namespace {

/// Enough terms for many lanes of long blocks, and for an integer sum to grow. The sizes share few
/// factors, so that no two orders look alike.
Shape sum_sizes(const Operator& definition, bool is_integer, Index variant) {
  if (definition.is(Family::window)) return {is_integer ? 64 : 8, is_integer ? 64 : 16, 1};
  if (definition.weight_layout == WeightLayout::HWIM)
    return {(is_integer ? 61 : 13) + 2 * variant, is_integer ? 64 : 20, 1};
  const Index channels = (is_integer ? 701 : 43) + 10 * variant;
  if (!definition.has_window()) return {6 * channels + 1};
  return definition.inputs.front().ranks.least == 5 ? Shape{2, 2, 3, channels / 2}
                                                    : Shape{2, 3, channels};
}

}  // namespace

Specimen::Specimen(Op op, const TypeRow& row, Index variant)
    : sizes(sum_sizes(*find_operator(op), !is_floating_point(row.types.front()), variant)),
      op_(op),
      row_(row) {
  types = sketch_for(1).ask(sum_types_of);
}

Sketch Specimen::sketch_for(Index count) const {
  Sketch sketch(op_, row_);
  const Operator& definition = sketch.definition();
  const auto joined = [](Shape shape, const Shape& more) {
    shape.insert(shape.end(), more.begin(), more.end());
    return shape;
  };
  const Shape kernel(sizes.begin(), sizes.end() - 1);
  Shape input = joined({count}, sizes);
  Shape weight = input;
  if (definition.is(Family::reduction)) {
    input = {count, length()};
    sketch.attributes.axis = 1;
  } else if (definition.is(Operation::matrix_product)) {
    input = {1, count, length()};
    weight = definition.weight_layout == WeightLayout::NCW ? Shape{1, length(), count} : input;
  } else if (definition.weight_layout != WeightLayout::OHWI) {
    input = joined(joined({1}, kernel), {count});
    weight = joined(kernel, {count, 1});
  }
  Attributes& window = sketch.attributes;
  window.kernel = kernel;
  window.stride = window.dilation = Shape(kernel.size(), 1);
  window.pad = Shape(2 * kernel.size(), 0);
  // Of a transposed convolution's outputs, only the middle one has every tap.
  window.out_pad.clear();
  for (const Index size : kernel) window.out_pad.insert(window.out_pad.end(), 2, 1 - size);

  for (Sketch::Slot& slot : sketch.inputs) {
    if (slot.type.dtype == DType::Size) continue;
    Sketch::set(slot,
                slot.role == Role::data     ? input
                : slot.role == Role::weight ? weight
                                            : Shape{slot.role == Role::bias ? count : 1},
                {0});
  }
  sketch.fit_outputs();
  return sketch;
}

bool Specimen::run_at_once(const BlackBox& box, std::span<Experiment> experiments) const {
  const Index count = std::ssize(experiments);
  Sketch sketch = sketch_for(count);
  const DotProducts products = sketch.ask(dot_products_of);
  // Where rows and channels both vary, the experiments lie on the diagonal.
  const auto row_of = [&](Index i) { return i % products.rows; };
  const auto channel_of = [&](Index i) { return i % products.channels; };
  for (Index i : range(count)) {
    const std::vector<DotProducts::Tap> taps = products.taps_of(row_of(i));
    for (Index k : range(length())) {
      const auto& term = experiments[i].terms[k];
      if (!term) continue;
      const DotProducts::Tap tap = taps[k / products.depth];
      store_number(sketch.inputs.front(), products.input_at(tap, k % products.depth, channel_of(i)),
                   term->input);
      if (has_weights())
        store_number(sketch[Role::weight],
                     products.weight_at(tap, k % products.depth, channel_of(i)), term->weight);
    }
    if (has_bias()) store_number(sketch[Role::bias], i, experiments[i].bias);
  }
  const std::optional<Tensor> output = box(sketch.device_test());
  for (Index i : range(output ? count : 0)) {
    const Index at = row_of(i) * products.channels + channel_of(i);
    const std::uint64_t ones = ~std::uint64_t{0} >> (65 - bit_width(types.output));
    experiments[i].result = number_at(*output, at);
    experiments[i].is_nan_of_ones = bits_at(output->data.data(), types.output, at) == ones;
  }
  return output.has_value();
}

bool Specimen::run(const BlackBox& box, std::span<Experiment> experiments) const {
  const Index at_once = is_integer() ? 64 : 256;
  for (Index first = 0; first < std::ssize(experiments); first += at_once) {
    if (!run_at_once(
            box, experiments.subspan(first, std::min(at_once, std::ssize(experiments) - first))))
      return false;
  }
  return true;
}

double Specimen::total(const DatapathSum& arithmetic, const LanePlan& plan,
                       const Experiment& experiment) const {
  // A zero term changes nothing but the sign of a zero, which is not compared here.
  const auto term_at = [&](Index number) { return experiment.terms[number]; };
  return arithmetic.sum(plan, term_at, has_bias() ? std::optional(experiment.bias) : std::nullopt)
      .value;
}

double Specimen::output(const DatapathSum& arithmetic, double total,
                        const Experiment& experiment) const {
  const double element =
      find_operator(op_)->is(Operation::mean)
          ? arithmetic.mean(total, length(), 0)
          : arithmetic.output(total, has_bias() ? std::optional(experiment.bias) : std::nullopt);
  return std::isinf(element) && types.output == DType::Fp8E4M3 ? NAN : element;
}

}  // namespace tosaref
