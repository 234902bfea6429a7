// CLAMP: the input, held between min_val and max_val. An ignored NaN becomes min_val.

#include "ops/common/elementwise.h"
#include "quant/ordering.h"

namespace tosaref::ops::CLAMP {
namespace {

constexpr Rule bounds_present{"bounds_present", SIGNATURE{"min_val and max_val are of in_out_t"},
                              "min_val and max_val each hold one element of the input's type"};
constexpr Rule bounds_not_nan{"bounds_not_nan", ERROR_IF{"is_a_NaN(min_val) || is_a_NaN(max_val)"},
                              "bounds that are not NaN"};
constexpr Rule bounds_ordered{"bounds_ordered", ERROR_IF{"max_val < min_val"},
                              "min_val <= max_val"};

Shapes check(Check& op) {
  const DType dtype = op.input("input").dtype();
  const Bytes& min_val = op.attributes.min_val;
  const Bytes& max_val = op.attributes.max_val;
  if (std::min(std::ssize(min_val), std::ssize(max_val)) < element_size(dtype)) {
    op.fail(bounds_present, "bounds of {} and {} bytes for {}", min_val.size(), max_val.size(),
            dtype);
    return {};
  }
  const double low = number_at(min_val.data(), dtype, 0);
  const double high = number_at(max_val.data(), dtype, 0);
  if (is_nan(low) || is_nan(high)) op.fail(bounds_not_nan, "min_val {} and max_val {}", low, high);
  if (low > high) op.fail(bounds_ordered, "min_val {} and max_val {}", low, high);
  return same_shape(op);
}

template <class T>
T bound(const Bytes& bytes, DType dtype) {
  const double value = number_at(bytes.data(), dtype, 0);
  if constexpr (is_float<T>) {
    return round_to<T>(value);
  } else {
    return static_cast<T>(value);
  }
}

constexpr auto loops = []<class T>(Call& op) {
  const DType dtype = op.output().value().declared_dtype();
  const T low = bound<T>(op.attributes.min_val, dtype);
  const T high = bound<T>(op.attributes.max_val, dtype);
  const NanMode nan_mode = op.attributes.nan_mode;
  elementwise(
      op, [&](T value) { return apply_min_s(apply_max_s(value, low, nan_mode), high, nan_mode); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::clip,
      .is_monotone = true,
      .inputs = {{"input", "in_out_t"}},
      .attributes = {element_attribute("min_val", "in_out_t"),
                     element_attribute("max_val", "in_out_t"), "nan_mode"},
      .outputs = {{"output", "in_out_t"}},
      .columns = {"in_out_t"},
      .rows =
          {
              row<Int8>(loops, pro_int),
              row<Int16>(loops, ext_int16),
              row<Fp16>(loops, pro_fp),
              row<Bf16>(loops, ext_bf16),
              row<Fp32>(loops, pro_fp),
          },
      .rules = {bounds_present, bounds_not_nan, bounds_ordered},
      .check = check,
  };
}

}  // namespace tosaref::ops::CLAMP
