// What a region says of its tensors without a run.
#pragma once

#include "analysis/stats/distribution.h"
#include "ops/operator.h"
#include "reference_model/check/checked_graph.h"

namespace tosaref {

struct TensorFacts {
  Coding coding;
  bool is_fixed = false;      ///< it depends on constants alone
  bool is_quantized = false;  ///< it is, or comes from, integers of 8 or 16 bits
};

/// By ValueId.
std::vector<TensorFacts> tensor_facts(const Region& region, const CheckedRegion& checked);

/// Whether the node computes a tensor from more than constants.
bool is_layer(const Node& node, const std::vector<TensorFacts>& facts);

/// Whether the output's elements are on the scale of the data inputs, with their zero point.
bool keeps_coding(const Operator& definition);

/// The node's inputs that are not fixed, and have its output's type.
std::vector<ValueId> tensors_like_output(const Region& region, const Node& node,
                                         const std::vector<TensorFacts>& facts);

bool is_narrow_integer(DType dtype);

}  // namespace tosaref
