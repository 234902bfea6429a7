#include "kernels/simd/target.h"

namespace tosaref::simd::TOSAREF_TARGET {

const Routines routines{tile_rows,         tile_columns, product_scratch, product,
                        depthwise_scratch, depthwise,    chain,           fold,
                        interpolate};

}  // namespace tosaref::simd::TOSAREF_TARGET
