// In MLIR, a size of -1 in a RESHAPE or a SLICE stands for what is left. TOSA has no such thing.
#pragma once

#include "core/region_builder.h"

namespace tosaref::mlir {

/// If a node's last input is a constant shape with a -1, this puts another in its place. For a
/// dynamic input, shape operators compute that one.
void infer_sizes(RegionBuilder& builder, Op op, std::vector<ValueId>& inputs, const Value& output);

}  // namespace tosaref::mlir
