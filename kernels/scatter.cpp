// SCATTER, as one copy for each index.

#include <algorithm>
#include <cstring>

#include "kernels/makers.h"

namespace tosaref::kernels {
namespace {

class Scatter final : public Kernel {
 public:
  Scatter(const RegionView& view, const Node& node)
      : values_(node.inputs[0]),
        indices_(node.inputs[1]),
        updates_(node.inputs[2]),
        output_(node.outputs.front()),
        batches_(view.output(node).shape[0]),
        rows_(view.output(node).shape[1]),
        picks_(view.input(node, 1).shape[1]),
        has_wide_indices_(view.input(node, 1).dtype == DType::Int64),
        row_bytes_(view.output(node).shape[2] * element_size(view.output(node).dtype)) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& /*machine*/) const override {
    const std::vector<Index> rows = target_rows(addresses);
    if (rows.empty()) return false;
    if (addresses[output_] != addresses[values_])
      std::memcpy(addresses[output_], addresses[values_], batches_ * rows_ * row_bytes_);
    for (Index pick : range(std::ssize(rows))) {
      std::memcpy(addresses[output_] + rows[pick] * row_bytes_,
                  addresses[updates_] + pick * row_bytes_, row_bytes_);
    }
    return true;
  }

  [[nodiscard]] bool can_update_in_place() const override { return true; }

  [[nodiscard]] std::vector<Range> changes(Addresses addresses) const override {
    std::vector<Range> bytes;
    for (const Index row : target_rows(addresses))
      bytes.emplace_back(row * row_bytes_, (row + 1) * row_bytes_);
    return bytes.empty() ? std::vector{range(batches_ * rows_ * row_bytes_)} : bytes;
  }

 private:
  /// Counted over all the batches. Empty if an index is out of range, or comes twice.
  [[nodiscard]] std::vector<Index> target_rows(Addresses addresses) const {
    const auto* indices = reinterpret_cast<const std::int32_t*>(addresses[indices_]);
    const auto* wide_indices = reinterpret_cast<const std::int64_t*>(addresses[indices_]);
    std::vector<Index> rows(batches_ * picks_);
    std::vector<bool> is_taken(picks_ > 1 ? batches_ * rows_ : 0);
    for (Index n : range(batches_)) {
      for (Index pick : range(n * picks_, (n + 1) * picks_)) {
        const Index row = has_wide_indices_ ? wide_indices[pick] : indices[pick];
        if (row < 0 || row >= rows_) return {};
        rows[pick] = n * rows_ + row;
        if (picks_ == 1) continue;
        if (is_taken[rows[pick]]) return {};
        is_taken[rows[pick]] = true;
      }
    }
    return rows;
  }

  ValueId values_;
  ValueId indices_;
  ValueId updates_;
  ValueId output_;
  Index batches_;
  Index rows_;
  Index picks_;
  bool has_wide_indices_;
  Index row_bytes_;
};

}  // namespace

std::unique_ptr<const Kernel> make_scatter(const RegionView& view, const Node& node) {
  return std::make_unique<Scatter>(view, node);
}

}  // namespace tosaref::kernels
