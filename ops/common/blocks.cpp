#include "ops/common/blocks.h"

namespace tosaref {

void check_block_size(Check& op, bool has_scales) {
  if (op.attributes.block_size == (has_scales ? block_size : 1)) return;
  op.fail(block_size_allowed, "{} {} scales", op.attributes.block_size,
          has_scales ? "with" : "without");
}

Shape scales_for(Check& op, const Shape& values) {
  if (values.empty() || values.back() % block_size != 0) {
    op.fail(whole_blocks, "shape {}", values);
    return {};
  }
  Shape scales = values;
  scales.back() /= block_size;
  return scales;
}

void check_scales(Check& op, std::string_view values, std::string_view scales) {
  const Shape wanted = scales_for(op, op.input(values).shape());
  if (wanted.empty() || wanted == op.input(scales).shape()) return;
  op.fail(one_scale_per_block, "{} is {}, and {} is {}", values, op.input(values).shape(), scales,
          op.input(scales).shape())
      .tensor = op.input(scales).value().name;
}

Shapes moved_with_scales(Check& op, std::string_view values, std::string_view scales,
                         const Shape& result) {
  const bool has_scales = op.find_input(scales) != nullptr;
  check_block_size(op, has_scales);
  if (has_scales != (op.outputs.size() == 2)) {
    op.fail(scales_on_both_sides, "scales only among the {}", has_scales ? "inputs" : "outputs");
  }
  if (!has_scales) return {result};
  check_scales(op, values, scales);
  return {result, scales_for(op, result)};
}

double scale_of_block(const Call& op, Index block) {
  std::array<double, block_size> numbers{};
  const NumberReader read = number_reader(op.inputs.front().dtype());
  for (Index i : range(block_size))
    numbers[i] = read(op.inputs.front().bytes(), block * block_size + i);
  return calc_block_scale(numbers, value_type(op.output().value().declared_dtype()));
}

}  // namespace tosaref
