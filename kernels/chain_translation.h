#pragma once

#include "kernels/chain_program.h"

namespace tosaref::kernels {

/// Lays 256 int8 entries out as Code::table8 wants them.
void spread_table8(const std::byte* entries, std::int32_t* words);

/// Adds the instructions for a chainable node, at most ten, and returns its result.
ChainProgram::Result translate(const RegionView& view, const Node& node, ChainProgram& program);

}  // namespace tosaref::kernels
