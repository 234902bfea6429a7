#include "mlir/inferred_sizes.h"

#include <algorithm>
#include <optional>

namespace tosaref::mlir {
namespace {

/// Empty unless the value is a constant shape.
Shape entries_of(const Value& value) {
  if (value.type.dtype != DType::Size) return {};
  return {value.data.as<Index>(), value.data.as<Index>() + value.elements_present()};
}

/// Makes shape_t values of one entry.
struct SizeArithmetic {
  ValueId size_of(ValueId tensor, Index axis) {
    return builder.add(Op::DIM, {tensor}, one_size, {.axis = static_cast<std::int32_t>(axis)});
  }
  ValueId apply(Op op, ValueId size, Index constant) {
    return builder.add(op, {size, builder.shape({constant})}, one_size);
  }

  RegionBuilder& builder;
  TensorType one_size{DType::Size, {1}};
};

/// A size is a number, or else a value that is computed.
struct Inferred {
  Index size = -1;
  std::optional<ValueId> value;
};

Inferred rest_of_count(RegionBuilder& builder, ValueId input, Shape others) {
  std::erase(others, -1);
  const Shape shape = builder.type(input).shape;
  Shape known = shape;
  std::erase(known, -1);
  const std::optional<Index> divisor = others.checked_count();
  const std::optional<Index> count = known.checked_count();
  if (!divisor || !count || *divisor == 0) return {};
  if (known == shape) return {*count % *divisor == 0 ? *count / *divisor : -1};

  SizeArithmetic arithmetic{builder};
  ValueId product = builder.shape({*count});
  for (Index axis : range(shape.rank())) {
    if (shape[axis] < 0)
      product = builder.add(Op::MUL_SHAPE, {product, arithmetic.size_of(input, axis)},
                            arithmetic.one_size);
  }
  return {.value = arithmetic.apply(Op::DIV_FLOOR_SHAPE, product, *divisor)};
}

Inferred rest_of_axis(RegionBuilder& builder, ValueId input, const Shape& start, Index axis) {
  const Shape shape = builder.type(input).shape;
  if (start.rank() != shape.rank() || axis >= shape.rank() || start[axis] < 0) return {};
  if (shape[axis] >= 0) return {shape[axis] - start[axis]};
  SizeArithmetic arithmetic{builder};
  return {.value = arithmetic.apply(Op::SUB_SHAPE, arithmetic.size_of(input, axis), start[axis])};
}

}  // namespace

void infer_sizes(RegionBuilder& builder, Op op, std::vector<ValueId>& inputs, const Value& output) {
  const bool is_slice = op == Op::SLICE && inputs.size() == 3;
  if (!is_slice && ((op != Op::RESHAPE && op != Op::RESHAPE_BLOCK_SCALED) || inputs.size() < 2))
    return;
  const std::vector<Value>& values = builder.region.values;
  Shape sizes = entries_of(values[inputs.back()]);
  const Index to_infer = std::ranges::count(sizes, -1);
  if (to_infer == 0 || (to_infer > 1 && !is_slice)) return;

  const Shape start = entries_of(values[inputs[1]]);
  const bool has_rank = !values[inputs[0]].is_unranked;
  std::vector<std::optional<ValueId>> computed(sizes.size());
  for (Index axis : range(sizes.rank())) {
    if (sizes[axis] != -1) continue;
    const Index declared = output.type.shape.rank() == sizes.rank() ? output.type.shape[axis] : -1;
    // RESHAPE's own rules compare a declared size with the input. SLICE would take any that fits.
    Inferred inferred;
    if (has_rank && (is_slice || declared < 0))
      inferred = is_slice ? rest_of_axis(builder, inputs[0], start, axis)
                          : rest_of_count(builder, inputs[0], sizes);
    if (inferred.size < 0 && !inferred.value) inferred.size = declared;
    sizes[axis] = inferred.size;
    computed[axis] = inferred.value;
  }
  if (std::ranges::count(computed, std::optional<ValueId>()) == sizes.rank()) {
    inputs.back() = builder.shape(sizes);
    return;
  }
  std::vector<ValueId> parts;
  for (Index axis : range(sizes.rank()))
    parts.push_back(computed[axis] ? computed[axis].value_or(0) : builder.shape({sizes[axis]}));
  inputs.back() = builder.add(Op::CONCAT_SHAPE, parts, {DType::Size, {sizes.rank()}});
}

}  // namespace tosaref::mlir
