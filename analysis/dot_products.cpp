#include "analysis/dot_products.h"

#include "ops/decode.h"

namespace tosaref {

bool has_dot_products(const Operator& definition) {
  return definition.is(Family::product) || definition.is(Operation::mean) ||
         (definition.is(Family::reduction) && definition.is(Operation::add));
}

bool sums_integers(const Arguments& op) {
  return has_dot_products(op.definition) && !is_floating_point(op.output().dtype());
}

DotProducts::DotProducts(const Arguments& op)
    : accumulator(op.definition.has_attribute("acc_type") ? op.attributes.acc_type
                                                          : op.output().dtype()),
      channels(op.output().shape().back()),
      operation_(op.definition.operation),
      input_(op.inputs.front().shape()),
      output_(op.output().shape()) {
  const WeightLayout layout = op.definition.weight_layout;
  if (op.definition.has_window()) window_ = window_of(op);
  if (op.definition.is(Family::reduction)) {
    depth = input_[op.attributes.axis];
    channels = input_step = input_.count(op.attributes.axis + 1, input_.rank());
    channels_per_input = 1;
  } else if (operation_ == Operation::matrix_product) {
    batches_ = batches_of(op);
    depth = input_.back();
    weight_step = layout == WeightLayout::NCW ? channels : 1;
    channel_step = layout == WeightLayout::NCW ? 1 : depth;
  } else if (layout == WeightLayout::OHWI) {
    depth = input_.back();
    channel_step = length();
  } else {
    channels_per_input = channels / input_.back();
  }
  rows = output_.count() / channels;
}

std::vector<DotProducts::Tap> DotProducts::taps_of(Index row) const {
  if (!window_.axes.empty()) return window_taps(row);
  if (operation_ != Operation::matrix_product) return {{row * depth * channels, 0}};
  const Index height = rows_per_matrix();
  const Index matrix = batches_.matrix_of(batches_.input, row / height);
  return {{(matrix * height + row % height) * depth, first_weight(row)}};
}

Index DotProducts::rows_per_matrix() const {
  return operation_ == Operation::matrix_product ? output_.end()[-2] : rows;
}

Index DotProducts::first_weight(Index row) const {
  return batches_.matrix_of(batches_.weight, row / rows_per_matrix()) * depth * channels;
}

std::vector<DotProducts::Tap> DotProducts::window_taps(Index row) const {
  const Shape at = output_.index_of(row * channels);
  std::vector<Tap> taps{{at[0], 0}};
  for (Index i : range(std::ssize(window_.axes))) {
    const WindowAxis& axis = window_.axes[i];
    std::vector<Tap> finer;
    for (const Tap& tap : taps) {
      for (Index k : range(axis.kernel)) {
        const Index source = operation_ == Operation::transposed_convolution
                                 ? axis.spread_from(at[i + 1], k)
                                 : axis.input_at(at[i + 1], k);
        if (0 <= source && source < input_[i + 1])
          finer.push_back({tap.input * input_[i + 1] + source, tap.weight * axis.kernel + k});
      }
    }
    taps = std::move(finer);
  }
  for (Tap& tap : taps)
    tap = {tap.input * input_.back(), tap.weight * (is_depthwise() ? channels : depth)};
  return taps;
}

Factor::Factor(const Arguments& op, Role elements, Role zero_point) {
  if (const Operand* operand = op.find_input(elements)) {
    data_ = operand->bytes();
    read_ = number_reader(operand->dtype());
    is_int8_ = operand->dtype() == DType::Int8;
  }
  if (const Operand* operand = op.find_input(zero_point)) zero_point_ = operand->number();
}

}  // namespace tosaref
