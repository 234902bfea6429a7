#include "ops/decode.h"

#include <algorithm>

namespace tosaref {
namespace {

/// The input that has the role, or else the attribute.
Shape window_list(const Arguments& op, Role role, const Shape& attribute) {
  const Operand* input = op.find_input(role);
  if (input == nullptr) return attribute;
  // Every level ends before this, and no sum or product of such sizes overflows.
  constexpr Index most = Index{1} << 31;
  Shape entries = input->entries();
  for (Index& entry : entries) entry = std::clamp(entry, -most, most);
  return entries;
}

Shape kernel_of(const Arguments& op) {
  const Operand* weight = op.find_input(Role::weight);
  if (weight == nullptr) return window_list(op, Role::kernel, op.attributes.kernel);
  const auto first = weight->shape().begin() + first_kernel_axis(op.definition.weight_layout);
  return {first, first + weight->rank() - 2};
}

int position_of(const Arguments& op, Role role) {
  const Operand* input = op.find_input(role);
  return input == nullptr ? Product::absent : static_cast<int>(input - op.inputs.data());
}

std::int64_t zero_point_of(const Arguments& op, Role role, bool is_unsigned) {
  const Operand& zero_point = *op.find_input(role);
  return static_cast<std::int64_t>(
      number_at(zero_point.bytes(), zero_point.dtype(), 0, is_unsigned));
}

}  // namespace

Window window_of(const Arguments& op) {
  const Attributes& given = op.attributes;
  const bool is_transposed = op.definition.is(Operation::transposed_convolution);
  const Shape kernel = kernel_of(op);
  const Shape stride = window_list(op, Role::stride, given.stride);
  const Shape pad = window_list(op, Role::padding, is_transposed ? given.out_pad : given.pad);
  const Shape dilation = window_list(op, Role::dilation, given.dilation);

  constexpr std::array names{"depth", "height", "width"};
  Window window;
  for (Index i : range(kernel.rank())) {
    window.axes.push_back({.name = names[std::ssize(names) - kernel.rank() + i],
                           .kernel = kernel[i],
                           .stride = stride[i],
                           .pad_before = pad[2 * i],
                           .pad_after = pad[2 * i + 1],
                           .dilation = dilation.empty() ? 1 : dilation[i]});
  }
  return window;
}

Batches batches_of(const Arguments& op) {
  const Shape& a = op.inputs.front().shape();
  const Shape& b = op.find_input(Role::weight)->shape();
  const auto batch_axes = [&](const Shape& operand) {
    Shape sizes(std::max(a.rank(), b.rank()) - operand.rank(), 1);
    sizes.insert(sizes.end(), operand.begin(), operand.end() - 2);
    return sizes;
  };
  Batches batches{batch_axes(a), batch_axes(b)};
  for (Index axis : range(batches.input.rank()))
    batches.output.push_back(std::max(batches.input[axis], batches.weight[axis]));
  return batches;
}

Product product_of(const Arguments& op) {
  const Operator& definition = op.definition;
  const int weight = position_of(op, Role::weight);
  const bool has_scales = definition.takes(Role::scale);
  return {.operation = definition.operation,
          .layout = definition.weight_layout,
          .window = definition.has_window() ? window_of(op) : Window{},
          .batches = definition.has_window() ? Batches{} : batches_of(op),
          .accumulator = accumulator_of(op),
          .length = dot_product_length(op),
          .weight = weight,
          .bias = position_of(op, Role::bias),
          .input_scale = has_scales ? 1 : Product::absent,
          .weight_scale = has_scales ? weight + 1 : Product::absent,
          .input_zero_point = position_of(op, Role::input_zero_point),
          .weight_zero_point = position_of(op, Role::weight_zero_point)};
}

Rescale rescale_of(const Arguments& op) {
  const Attributes& mode = op.attributes;
  const std::int64_t value_count = std::int64_t{1} << bit_width(op.output().dtype());
  const std::int64_t lowest = mode.output_unsigned ? 0 : -value_count / 2;
  Rescale rescale{.scale32 = mode.scale32,
                  .rounding = mode.rounding_mode,
                  .input_unsigned = mode.input_unsigned,
                  .output_unsigned = mode.output_unsigned,
                  .input_zp = zero_point_of(op, Role::input_zero_point, mode.input_unsigned),
                  .output_zp = zero_point_of(op, Role::output_zero_point, mode.output_unsigned),
                  .lowest = lowest,
                  .highest = lowest + value_count - 1};

  const Operand& multipliers = *op.find_input(Role::multiplier);
  const Int8* shifts = op.find_input(Role::shift)->elements<Int8>();
  rescale.channels.resize(multipliers.count());
  for (Index c : range(std::ssize(rescale.channels))) {
    rescale.channels[c] = {
        mode.scale32 ? multipliers.elements<Int32>()[c] : multipliers.elements<Int16>()[c],
        shifts[c]};
  }
  return rescale;
}

Grid grid_of(const Arguments& op) {
  const Shape& input = op.input("input").shape();
  const Shape scale = op.input("scale").entries();
  const Shape offset = op.input("offset").entries();
  const Shape border = op.input("border").entries();
  return {{{"height", input[1], scale[0], scale[1], offset[0], border[0]},
           {"width", input[2], scale[2], scale[3], offset[1], border[1]}}};
}

NodeView view_of(const Arguments& op) {
  if (op.definition.is(Family::resampling)) return grid_of(op);
  if (op.definition.is(Family::window)) return window_of(op);
  if (op.definition.is(Family::product)) return product_of(op);
  if (op.definition.is(Operation::rescale)) return rescale_of(op);
  return {};
}

bool has_dot_products(const Operator& definition) {
  return definition.is(Family::product) || definition.is(Operation::mean) ||
         (definition.is(Family::reduction) && definition.is(Operation::add));
}

bool sums_integers(const Arguments& op) {
  return has_dot_products(op.definition) && !is_floating_point(op.output().dtype());
}

DType accumulator_of(const Arguments& op) {
  if (op.definition.has_attribute("acc_type")) return op.attributes.acc_type;
  if (!op.definition.is(Family::reduction)) return op.output().dtype();
  // Its rows are the element's type and then acc_t.
  const DType declared = op.inputs.front().value().declared_dtype();
  return std::ranges::find(op.definition.rows, declared,
                           [](const TypeRow& row) { return row.types.front(); })
      ->types[1];
}

DotProducts dot_products_of(const Arguments& op) {
  const Shape& input = op.inputs.front().shape();
  const WeightLayout layout = op.definition.weight_layout;
  DotProducts sums{op.definition.operation, accumulator_of(op), input, op.output().shape()};
  sums.channels = sums.output.back();
  if (op.definition.has_window()) sums.window = window_of(op);
  if (op.definition.is(Family::reduction)) {
    sums.depth = input[op.attributes.axis];
    sums.channels = sums.input_step = input.count(op.attributes.axis + 1, input.rank());
    sums.channels_per_input = 1;
  } else if (op.definition.is(Operation::matrix_product)) {
    sums.batches = batches_of(op);
    sums.depth = input.back();
    sums.weight_step = layout == WeightLayout::NCW ? sums.channels : 1;
    sums.channel_step = layout == WeightLayout::NCW ? 1 : sums.depth;
  } else if (layout == WeightLayout::OHWI) {
    sums.depth = input.back();
    sums.channel_step = sums.length();
  } else {
    sums.channels_per_input = sums.channels / input.back();
  }
  sums.rows = sums.output.count() / sums.channels;
  return sums;
}

Index dot_product_length(const Arguments& op) {
  const Operator& definition = op.definition;
  const Shape& input = op.inputs.front().shape();
  if (definition.is(Family::reduction)) return input[op.attributes.axis];
  if (definition.is(Family::transform)) return std::ssize(op.inputs) * input.count(1, 3);
  if (definition.is(Operation::matrix_product)) return input.back();
  const bool sums_channels = definition.weight_layout == WeightLayout::OHWI;
  return kernel_of(op).count() * (sums_channels ? input.back() : 1);
}

}  // namespace tosaref
