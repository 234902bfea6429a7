// Pools and reductions. A reduction is a pool whose window is one whole axis.

#include <algorithm>
#include <optional>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "quant/scale.h"

namespace tosaref::kernels {
namespace {

using simd::Fold;
using simd::FoldJob;

std::optional<Fold> fold_of(Op op) {
  switch (op) {
    case Op::AVG_POOL2D:
    case Op::AVG_POOL2D_ADAPTIVE: return Fold::mean;
    case Op::MAX_POOL2D:
    case Op::MAX_POOL2D_ADAPTIVE:
    case Op::REDUCE_ANY:
    case Op::REDUCE_MAX: return Fold::maximum;
    case Op::REDUCE_ALL:
    case Op::REDUCE_MIN: return Fold::minimum;
    case Op::REDUCE_PRODUCT: return Fold::product;
    case Op::REDUCE_SUM: return Fold::sum;
    default: return std::nullopt;
  }
}

void set_pool(FoldJob& job, const RegionView& view, const Node& node, const Window& window) {
  const auto [y, x] = window.along<2>();
  const Shape& input = view.input(node, 0).shape;
  const Shape& output = view.output(node).shape;
  job.batches = input[0];
  job.y = {input[1], output[1], y.kernel, y.stride, y.pad_before};
  job.x = {input[2], output[2], x.kernel, x.stride, x.pad_before};
  job.channels = input[3];
  if (job.fold != Fold::mean) return;
  job.rounds_each_step = node.attributes().acc_type == DType::Fp16;
  job.input_zp = view.scalar(node, Role::input_zero_point);
  job.output_zp = view.scalar(node, Role::output_zero_point);
  job.reciprocal = [](Index count) {
    const Scale scale = reciprocal_scale(count);
    return std::array{scale.multiplier, scale.shift};
  };
}

void set_reduction(FoldJob& job, const Shape& input, Index axis) {
  job.batches = input.count(0, axis);
  job.x = {.input = input[axis], .kernel = input[axis]};
  job.channels = input.count(axis + 1, input.rank());
  job.rounds_each_step = job.fold == Fold::product || job.dtype == DType::Fp16;
}

class FoldKernel final : public Kernel {
 public:
  FoldKernel(const FoldJob& job, const Node& node)
      : job_(job), input_(node.inputs.front()), output_(node.outputs.front()) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    FoldJob job = job_;
    job.input = addresses[input_];
    job.output = addresses[output_];
    const Index rows = job.batches * job.y.output * job.x.output;
    const Index parts = machine.parts_for(rows * job.channels * window_size(job) / 4);
    return machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
      return machine.routines.fold(job, share_of(rows, 1, part, parts));
    });
  }

  static Index window_size(const FoldJob& job) {
    return std::min(job.y.kernel, job.y.input) * std::min(job.x.kernel, job.x.input);
  }

 private:
  FoldJob job_;
  ValueId input_;
  ValueId output_;
};

}  // namespace

std::unique_ptr<const Kernel> make_fold(const RegionView& view, const Node& node) {
  const std::optional<Fold> fold = fold_of(node.op);
  if (!fold || view.input(node, 0).dtype == DType::Int64) return nullptr;
  const auto& [dtype, shape] = view.input(node, 0);

  FoldJob job{
      .fold = *fold, .dtype = dtype, .ignores_nan = node.attributes().nan_mode == NanMode::IGNORE};
  if (const NodeView decoded = view.view_of(node);
      const auto* window = std::get_if<Window>(&decoded)) {
    set_pool(job, view, node, *window);
  } else {
    set_reduction(job, shape, node.attributes().axis);
  }
  // A mean divides by the window's count in fp32, which is exact only up to 2^24.
  if (*fold == Fold::mean && FoldKernel::window_size(job) > 1 << 24) return nullptr;
  return std::make_unique<FoldKernel>(job, node);
}

}  // namespace tosaref::kernels
