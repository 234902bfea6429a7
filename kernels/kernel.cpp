#include "kernels/kernel.h"

#include "kernels/makers.h"
#include "quant/element.h"

namespace tosaref::kernels {

std::int32_t RegionView::scalar(const Node& node, int i) const {
  return static_cast<std::int32_t>(integer_at(constant(node, i), input(node, i).dtype, 0));
}

Shape RegionView::entries(const Node& node, int i) const {
  const auto* first = reinterpret_cast<const Index*>(constant(node, i));
  return {first, first + input(node, i).shape.count()};
}

std::unique_ptr<const Kernel> make_kernel(const RegionView& view, std::span<const NodeId> nodes) {
  const Node& first = view.region.nodes[nodes.front()];
  if (takes_epilogue(first.op)) return make_product(view, nodes);
  if (is_chainable(view, first)) return make_chain(view, nodes);
  if (first.op == Op::RESIZE) return make_resize(view, first);
  if (first.op == Op::GATHER || first.op == Op::ROW_GATHER) return make_gather(view, first);
  if (auto fold = make_fold(view, first)) return fold;
  return make_movement(view, first);
}

}  // namespace tosaref::kernels
