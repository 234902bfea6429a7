#include "core/dot_products.h"

namespace tosaref {

void DotProducts::find_taps(Index row, std::vector<Tap>& taps) const {
  if (operation == Operation::matrix_product) {
    const Index height = output.end()[-2];
    const Index matrix = batches.matrix_of(batches.input, row / height);
    return taps.assign(1, {(matrix * height + row % height) * depth, first_weight(row)});
  }
  if (window.axes.empty()) return taps.assign(1, {row * depth * channels, 0});

  // From the last axis on, each one repeats the taps so far.
  taps.assign(1, {0, 0});
  Index pixel_step = input.back();
  for (Index i = std::ssize(window.axes) - 1; i >= 0; --i) {
    const WindowAxis& axis = window.axes[i];
    const Index at = row % output[i + 1];
    const Index count = std::ssize(taps);
    taps.resize(count * axis.kernel);
    for (Index k = axis.kernel - 1; k >= 0; --k) {
      const Index source = operation == Operation::transposed_convolution ? axis.spread_from(at, k)
                                                                          : axis.input_at(at, k);
      const bool is_inside = 0 <= source && source < input[i + 1];
      for (Index inner : range(count)) {
        const Index so_far = taps[inner].input;
        taps[k * count + inner].input =
            is_inside && so_far != in_padding ? so_far + source * pixel_step : in_padding;
      }
    }
    row /= output[i + 1];
    pixel_step *= input[i + 1];
  }
  for (Index i : range(std::ssize(taps))) {
    if (taps[i].input != in_padding) taps[i].input += row * pixel_step;
    taps[i].weight = i * (is_depthwise() ? channels : depth);
  }
}

std::vector<DotProducts::Tap> DotProducts::taps_of(Index row) const {
  std::vector<Tap> taps;
  find_taps(row, taps);
  std::erase_if(taps, [](const Tap& tap) { return tap.input == in_padding; });
  return taps;
}

Index DotProducts::rows_per_matrix() const {
  return batches.weight.count() > 1 ? output.end()[-2] : rows;
}

Index DotProducts::first_weight(Index row) const {
  return batches.matrix_of(batches.weight, row / rows_per_matrix()) * depth * channels;
}

}  // namespace tosaref
