// CONV2D_BLOCK_SCALED (deprecated): a CONV2D with the values and the scales as two tensors. Padding
// is skipped.
//
// The order of its sums differs from CONV2D's: each block is summed, and only then scaled.

#include "ops/common/blocks.h"
#include "ops/tensor/convolution.h"

namespace tosaref::ops::CONV2D_BLOCK_SCALED {
namespace {

Shapes check(Check& op) {
  const auto [N, IH, IW, C] = op.input("input_data").dims<4>();
  const auto [OC, KH, KW, IC] = op.input("weight_data").dims<4>();
  check_block_size(op);
  check_scales(op, "input_data", "input_scale");
  check_scales(op, "weight_data", "weight_scale");
  check_channels(op, op.input("weight_data"), IC, OC);
  if (!check_window_entries(op)) return {};
  const auto [y, x] = window_of(op).along<2>();
  return {{N, window_output_size(op, y, IH), window_output_size(op, x, IW), OC}};
}

constexpr auto loops = []<class In, class Scale, class Weight, class Out>(Call& op) {
  const auto input = view<In, 4>(op.input("input_data"));
  const auto weight = view<Weight, 4>(op.input("weight_data"));
  const auto input_scale = view<Scale, 4>(op.input("input_scale"));
  const auto weight_scale = view<Scale, 4>(op.input("weight_scale"));
  const auto bias = view<Out, 1>(op.input("bias"));
  auto output = view<Out, 4>(op.output());

  const auto [N, IH, IW, blocks] = op.input("input_scale").dims<4>();
  const auto [along_y, along_x] = window_of(op).along<2>();
  for (Index n : range(N))
    for (Index oy : range(output.dimension(1)))
      for (Index ox : range(output.dimension(2)))
        for (Index oc : range(output.dimension(3))) {
          op.locate(n, oy, ox, oc);
          Out sum{};
          for (Index ky : range(along_y.kernel))
            for (Index kx : range(along_x.kernel)) {
              const Index y = along_y.input_at(oy, ky);
              const Index x = along_x.input_at(ox, kx);
              if (!is_inside(y, IH) || !is_inside(x, IW)) continue;
              for (Index block : range(blocks)) {
                Out block_sum{};
                for (Index ic : elements_of(block)) {
                  const Out value = widen<Out>(input(n, y, x, ic));
                  block_sum = apply_add_s(block_sum,
                                          apply_mul_s(value, widen<Out>(weight(oc, ky, kx, ic))));
                }
                const Out scale = widen<Out>(input_scale(n, y, x, block));
                sum = add_block(sum, block_sum, scale, widen<Out>(weight_scale(oc, ky, kx, block)));
              }
            }
          output(n, oy, ox, oc) = apply_add_s(sum, bias(bias.dimension(0) == 1 ? 0 : oc));
        }
};

template <class Value>
TypeRow row_for() {
  return row<Value, Fp8UE8M0, Value, Fp32>(loops, ext_mxfp_conv | block_extensions<Value>());
}

}  // namespace

Operator define() {
  return {
      .family = Family::product,
      .operation = Operation::convolution,
      .weight_layout = WeightLayout::OHWI,
      .versions = dropped_from_1_1,
      .inputs = {{"input_data", "in_t", rank(4)},
                 {"input_scale", "scale_t", rank(4), Role::scale},
                 {"weight_data", "weight_t", rank(4), Role::weight},
                 {"weight_scale", "scale_t", rank(4), Role::scale},
                 {"bias", "out_t", rank(1), Role::bias},
                 constant_shape("pad", Role::padding),
                 constant_shape("stride", Role::stride),
                 constant_shape("dilation", Role::dilation)},
      .attributes = {"block_size"},
      .outputs = {{"output", "out_t", rank(4)}},
      .columns = {"in_t", "scale_t", "weight_t", "out_t"},
      .rows = {row_for<Fp4E2M1>(), row_for<Fp6E2M3>(), row_for<Fp6E3M2>(), row_for<Fp8E4M3>(),
               row_for<Fp8E5M2>()},
      .rules = {block_size_allowed, whole_blocks, one_scale_per_block, channels_match, bias_length,
                window_entry_counts, stride_positive, dilation_positive, pad_not_negative,
                stride_divides, kernel_within_level, stride_within_level, pad_within_level},
      .check = check,
      .accuracy = product_accuracy,
      .bounds = convolution_bounds,
  };
}

}  // namespace tosaref::ops::CONV2D_BLOCK_SCALED
