#pragma once

// The kinds of kernel, each in the file of its name.

#include "kernels/kernel.h"
#include "kernels/simd/datapath_job.h"

namespace tosaref::kernels {

using Nodes = std::span<const NodeId>;

/// A product whose sums are in fp32, and in a datapath's order.
class LaneProduct : public Kernel {
 public:
  /// The order has the bias, if that goes into the accumulator.
  [[nodiscard]] virtual bool run_in_lanes(Addresses addresses, Machine& machine,
                                          const simd::LaneOrder& order) const = 0;
};

/// Null for a depthwise or a transposed convolution.
std::unique_ptr<const LaneProduct> make_lane_product(const RegionView& view, const Node& node);

std::unique_ptr<const Kernel> make_product(const RegionView& view, Nodes nodes);
std::unique_ptr<const Kernel> make_chain(const RegionView& view, Nodes nodes);
std::unique_ptr<const Kernel> make_fold(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_resize(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_movement(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_gather(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_scatter(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_extreme(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_fourier(const RegionView& view, const Node& node);
std::unique_ptr<const Kernel> make_block_cast(const RegionView& view, const Node& node);

}  // namespace tosaref::kernels
