#include "kernels/kernel.h"

#include "kernels/makers.h"
#include "quant/element.h"

namespace tosaref::kernels {

std::int32_t RegionView::scalar(const Node& node, Role role) const {
  const DType dtype = region.values[input_with(node, role)].type.dtype;
  return static_cast<std::int32_t>(integer_at(constant(node, role), dtype, 0));
}

Shape RegionView::entries(const Node& node, Role role) const {
  const auto* first = reinterpret_cast<const Index*>(constant(node, role));
  return {first, first + region.values[input_with(node, role)].type.shape.count()};
}

std::unique_ptr<const Kernel> make_kernel(const RegionView& view, std::span<const NodeId> nodes) {
  const Node& first = view.region.nodes[nodes.front()];
  if (takes_epilogue(first.op)) return make_product(view, nodes);
  if (is_chainable(view, first)) return make_chain(view, nodes);
  switch (first.op) {
    case Op::RESIZE: return make_resize(view, first);
    case Op::GATHER:
    case Op::ROW_GATHER: return make_gather(view, first);
    case Op::SCATTER: return make_scatter(view, first);
    case Op::ARGMAX:
    case Op::ARGMIN: return make_extreme(view, first);
    case Op::FFT2D:
    case Op::RFFT2D: return make_fourier(view, first);
    case Op::CAST:
    case Op::CAST_FROM_BLOCK_SCALED:
    case Op::CAST_TO_BLOCK_SCALED: return make_block_cast(view, first);
    default: break;
  }
  if (auto fold = make_fold(view, first)) return fold;
  return make_movement(view, first);
}

}  // namespace tosaref::kernels
