#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {

const Routines routines{
    float_products,     chain,       fold,      interpolate,        find_extremes,   sum_rotations,
    to_blocks,          from_blocks, transpose, watch_partial_sums, sum_on_datapath, widen_floats,
    HWY_NATIVE_FMA != 0};

}  // namespace tosaref::simd::TOSAREF_TARGET
