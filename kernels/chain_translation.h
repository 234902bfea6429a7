#pragma once

#include "kernels/chain_program.h"

namespace tosaref::kernels {

/// Adds the instructions for a chainable node, at most ten, and returns its result.
ChainProgram::Result translate(const RegionView& view, const Node& node, ChainProgram& program);

}  // namespace tosaref::kernels
