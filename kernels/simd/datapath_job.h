// Sums in a datapath's order and arithmetic.
#pragma once

#include "quant/datapath_sum.h"

namespace tosaref::simd {

/// No tree of up to 2^24 lanes has more results waiting.
inline constexpr Index most_waiting_lanes = 26;

/// A LanePlan, with what fp32 arithmetic needs to follow it.
struct LaneOrder {
  const std::int32_t* terms;
  const LanePlan::Lane* lanes;
  Index lane_count;
  bool is_fused;
  /// Each is null, or has a bias for every channel of whole vectors.
  const float* first_bias = nullptr;
  const float* last_bias = nullptr;
  bool skips_padding = false;
  /// Whether multiplying the padding could show in the sign of a zero.
  bool minds_zeros = false;
};

/// All the channels of one row of a DotProducts.
struct DatapathJob {
  /// For each term of the order: its tap, and its input's offset there.
  struct Place {
    Index tap;
    Index offset;
  };

  const DatapathSum& arithmetic;
  LaneOrder order;
  const Place* places;
  const float* const* taps;  ///< null for padding that is skipped
  bool is_depthwise;         ///< a tap has an input for each channel, and else one for all
  Index channels;
  const float* weights;  ///< [terms, weight_stride], in the specification's order
  Index weight_stride;

  // For fp32 arithmetic, which writes the output.
  const float* output_bias = nullptr;
  std::byte* output = nullptr;

  // For any other. Each has whole vectors.
  const double* first_bias = nullptr;
  const double* last_bias = nullptr;
  double* totals = nullptr;
  double* overflows = nullptr;  ///< not 0 where an integer sum has wrapped or saturated
};

}  // namespace tosaref::simd
