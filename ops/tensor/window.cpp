#include "ops/tensor/window.h"

namespace tosaref {

bool check_window_entries(Check& op) {
  bool holds = true;
  for (const auto& [role, name, attribute] : window_lists) {
    const Operand* input = op.find_input(role);
    if (input == nullptr || input->count() == (role == Role::padding ? 4 : 2)) continue;
    op.fail(window_entry_counts, "{} is {}", name, input->entries()).tensor = input->value().name;
    holds = false;
  }
  return holds;
}

Operator with_window_as_inputs(Operator pool) {
  pool.versions = since_1_1;
  for (const WindowList& list : window_lists) {
    const auto is_it = [&](const AttributeUse& use) { return use.name == list.name; };
    if (std::erase_if(pool.attributes, is_it) > 0)
      pool.inputs.push_back(constant_shape(list.name, list.role));
  }
  pool.rules.emplace_back(window_entry_counts);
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
  const auto [y, x] = window_of(op).along<2>();
  for (const WindowAxis& axis : {y, x}) {
    if (axis.kernel >= 1 && std::max(axis.pad_before, axis.pad_after) >= axis.kernel) {
      op.fail(pad_within_kernel, "padding {} and {} with kernel size {} in {}", axis.pad_before,
              axis.pad_after, axis.kernel, axis.name);
    }
  }
  return {{N, window_output_size(op, y, IH), window_output_size(op, x, IW), C}};
}

}  // namespace tosaref
