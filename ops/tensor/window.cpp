#include "ops/tensor/window.h"

namespace tosaref {

namespace {

constexpr std::array<std::pair<std::string_view, Shape Attributes::*>, 4> window_lists{
    {{"kernel", &Attributes::kernel},
     {"stride", &Attributes::stride},
     {"pad", &Attributes::pad},
     {"dilation", &Attributes::dilation}}};

}  // namespace

Attributes window_attributes(const Arguments& op) {
  Attributes attributes = op.attributes;
  for (const auto& [name, list] : window_lists) {
    const Operand* input = op.find_input(name);
    if (input == nullptr) continue;
    // Every level ends before this, and no sum or product of such sizes overflows.
    constexpr Index most = Index{1} << 31;
    for (Index& entry : attributes.*list = input->entries()) entry = std::clamp(entry, -most, most);
  }
  return attributes;
}

bool check_window_entries(Check& op) {
  bool holds = true;
  for (const auto& [name, list] : window_lists) {
    const Operand* input = op.find_input(name);
    if (input == nullptr || input->count() == (name == "pad" ? 4 : 2)) continue;
    op.fail(window_entry_counts, "{} is {}", name, input->entries()).tensor = input->value().name;
    holds = false;
  }
  return holds;
}

Operator with_window_as_inputs(Operator pool) {
  for (const std::string_view name : {"kernel", "stride", "pad"}) {
    pool.inputs.push_back(constant_shape(name));
    std::erase_if(pool.attributes, [&](const AttributeUse& use) { return use.name == name; });
  }
  pool.rules.push_back(window_entry_counts);
  return pool;
}

void check_window_level(Check& op, const WindowAxis& axis) {
  const auto limit = [&](const Rule& rule, std::string_view what, Index value, Index most) {
    if (value <= most) return;
    op.fail(rule, "{} {} in {}, and level {} allows {}", what, value, axis.name, op.level.name,
            most);
  };
  limit(kernel_within_level, "a kernel of", axis.kernel * axis.dilation, op.level.max_kernel);
  limit(stride_within_level, "a stride of", axis.stride, op.level.max_stride);
  limit(pad_within_level, "padding of", std::max(axis.pad_before, axis.pad_after),
        op.level.max_kernel);
}

Index window_output_size(Check& op, const WindowAxis& axis, Index input_size) {
  check_window_level(op, axis);
  const auto [name, kernel, stride, before, after, dilation] = axis;
  if (kernel < 1) op.fail(kernel_positive, "kernel size {} in {}", kernel, name);
  if (stride < 1) op.fail(stride_positive, "stride {} in {}", stride, name);
  if (dilation < 1) op.fail(dilation_positive, "dilation {} in {}", dilation, name);
  if (before < 0 || after < 0) {
    op.fail(pad_not_negative, "padding {} and {} in {}", before, after, name);
  }
  if (op.has_error()) return 0;

  const Index padded = before + input_size + after;
  const Index span = (kernel - 1) * dilation + 1;
  if ((padded - span) % stride != 0) {
    op.fail(stride_divides, "a padded {} of {} less a window of {} is no multiple of stride {}",
            name, padded, span, stride);
  }
  return (padded - span) / stride + 1;
}

Shapes pooled_shape(Check& op) {
  if (!check_window_entries(op)) return {};
  const auto [N, IH, IW, C] = op.input("input").dims<4>();
  const auto [y, x] = pool_axes(op);
  for (const WindowAxis& axis : {y, x}) {
    if (axis.kernel >= 1 && std::max(axis.pad_before, axis.pad_after) >= axis.kernel) {
      op.fail(pad_within_kernel, "padding {} and {} with kernel size {} in {}", axis.pad_before,
              axis.pad_after, axis.kernel, axis.name);
    }
  }
  return {{N, window_output_size(op, y, IH), window_output_size(op, x, IW), C}};
}

}  // namespace tosaref
