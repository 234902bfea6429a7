// GATHER and ROW_GATHER, as one copy for each index.

#include <cstring>

#include "kernels/makers.h"

namespace tosaref::kernels {
namespace {

class Gather final : public Kernel {
 public:
  Gather(const RegionView& view, const Node& node)
      : values_(node.inputs[0]),
        indices_(node.inputs[1]),
        output_(node.outputs.front()),
        batches_(view.output(node).shape[0]),
        picks_(view.input(node, 1).shape[1]),
        rows_per_pick_(view.output(node).shape[1] / picks_),
        has_wide_indices_(view.input(node, 1).dtype == DType::Int64),
        rows_(view.input(node, 0).shape[1]),
        row_bytes_(view.output(node).shape[2] * element_size(view.output(node).dtype)) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& /*machine*/) const override {
    const auto* indices = reinterpret_cast<const std::int32_t*>(addresses[indices_]);
    const auto* wide_indices = reinterpret_cast<const std::int64_t*>(addresses[indices_]);
    const Index bytes = rows_per_pick_ * row_bytes_;
    for (Index n : range(batches_)) {
      const std::byte* rows = addresses[values_] + n * rows_ * row_bytes_;
      for (Index pick : range(n * picks_, (n + 1) * picks_)) {
        const Index row = has_wide_indices_ ? wide_indices[pick] : indices[pick];
        if (row < 0 || row > rows_ - rows_per_pick_) return false;
        std::memcpy(addresses[output_] + pick * bytes, rows + row * row_bytes_, bytes);
      }
    }
    return true;
  }

 private:
  ValueId values_;
  ValueId indices_;
  ValueId output_;
  Index batches_;
  Index picks_;
  Index rows_per_pick_;
  bool has_wide_indices_;
  Index rows_;
  Index row_bytes_;
};

}  // namespace

std::unique_ptr<const Kernel> make_gather(const RegionView& view, const Node& node) {
  return std::make_unique<Gather>(view, node);
}

}  // namespace tosaref::kernels
