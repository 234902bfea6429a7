#pragma once

// The kinds of kernel, each in the file of its name.

#include "kernels/kernel.h"

namespace tosaref::kernels {

using Nodes = std::span<const NodeId>;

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
