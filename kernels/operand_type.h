#pragma once

#include "kernels/simd/jobs.h"

namespace tosaref::kernels {

simd::OperandType operand_type(DType dtype);

}  // namespace tosaref::kernels
