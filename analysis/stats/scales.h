// The real size of one step of a quantized tensor. A TOSA graph holds only ratios of scales, but
// beside the float graph its weights and biases give them away.
#pragma once

#include <map>

#include "analysis/stats/tensor_facts.h"
#include "ops/call.h"

namespace tosaref {

/// Some weights of one output channel of a convolution, without their zero point, and its bias.
struct ChannelExcerpt {
  std::vector<double> weights;
  double bias;
};

/// Of a few channels. The node must have a bias.
std::vector<ChannelExcerpt> channel_excerpts(const Arguments& op);

/// The scale at which a convolution reads its input: its bias's, over its weights'. Empty unless
/// the channels agree on it, as they do if `ours` is `theirs` quantized.
std::optional<double> input_scale(const std::vector<ChannelExcerpt>& ours,
                                  const std::vector<ChannelExcerpt>& theirs);

/// Takes scales from some tensors to those that are added to them, moved or rescaled, the nearest
/// first. None passes through a product, so a wrong scale shows at the layer that has it.
void spread_scales(const Region& region, const CheckedRegion& checked,
                   const std::vector<TensorFacts>& facts, std::map<ValueId, double>& scales);

}  // namespace tosaref
