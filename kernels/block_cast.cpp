// Casts between floats and blocks, whether the scales are a tensor of their own or not.

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "kernels/operand_type.h"
#include "quant/block_scale.h"
#include "quant/number_format.h"

namespace tosaref::kernels {
namespace {

int byte_under_nan_scale(DType values, double number) {
  return with_element_type(values, [&]<class T>() -> int {
    if constexpr (is_float<T> && sizeof(T) == 1)
      return std::bit_cast<std::int8_t>(scaled_down<T>(number, NAN));
    return 0;
  });
}

class BlockCast final : public Kernel {
 public:
  BlockCast(const RegionView& view, const Node& node, bool makes_blocks)
      : makes_blocks_(makes_blocks),
        floats_((makes_blocks ? node.inputs : node.outputs).front()),
        blocks_(makes_blocks ? node.outputs : node.inputs),
        count_(view.output(node).shape.count() / block_size) {
    const DType values = value_type(view.region.values[blocks_.front()].type.dtype);
    const NumberFormat format = format_of(values);
    job_ = {
        .float_type = view.region.values[floats_].type.dtype,
        .value_type = operand_type(values),
        .least_normal = static_cast<float>(format.normal_min),
        .highest = static_cast<float>(format.highest),
        .limit = block_limit(values),
        .byte_under_nan = {byte_under_nan_scale(values, -NAN), byte_under_nan_scale(values, 0)}};
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    simd::BlockCastJob job = job_;
    job.floats = addresses[floats_];
    job.values = addresses[blocks_.front()];
    job.scales = blocks_.size() > 1 ? addresses[blocks_.back()] : nullptr;
    const auto cast = makes_blocks_ ? machine.routines.to_blocks : machine.routines.from_blocks;
    const Index parts = machine.parts_for(count_ * block_size);
    return machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
      cast(job, share_of(count_, 1, part, parts));
      return true;
    });
  }

 private:
  bool makes_blocks_;
  ValueId floats_;
  std::vector<ValueId> blocks_;
  Index count_;
  simd::BlockCastJob job_{};
};

}  // namespace

std::unique_ptr<const Kernel> make_block_cast(const RegionView& view, const Node& node) {
  const bool makes_blocks = node.outputs.size() > 1 || is_block_scaled(view.output(node).dtype);
  const bool takes_blocks = node.inputs.size() > 1 || is_block_scaled(view.input(node, 0).dtype);
  return makes_blocks || takes_blocks ? std::make_unique<BlockCast>(view, node, makes_blocks)
                                      : nullptr;
}

}  // namespace tosaref::kernels
