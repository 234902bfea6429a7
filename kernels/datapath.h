// Kernels for the nodes that a datapath describes.
#pragma once

#include "core/dot_products.h"
#include "kernels/kernel.h"
#include "quant/datapath_sum.h"

namespace tosaref::kernels {

/// How one node makes its sums.
struct SumRecipe {
  DotProducts products;
  DatapathSum arithmetic;
  LanePlan plan;
};

/// Null for int32 or block-scaled operands. The recipe must outlive the kernel.
std::unique_ptr<const Kernel> make_datapath_sum(const RegionView& view, const Node& node,
                                                const SumRecipe& recipe);

/// The elementwise kernel with its output flushed. It declines an input that needs flushing.
std::unique_ptr<const Kernel> make_flushing(const RegionView& view, const Node& node,
                                            std::unique_ptr<const Kernel> kernel,
                                            SumPath::Flush flush);

}  // namespace tosaref::kernels
