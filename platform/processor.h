#pragma once

// What the processor has, and the system lets a program use.

namespace tosaref::platform {

/// With FMA, F16C and BMI2.
bool has_avx2();
// Each of these three implies has_avx2().
bool has_avx_vnni();
/// BW, DQ and VL.
bool has_avx512();
bool has_avx512_vnni();
/// NEON's dot-product instructions.
bool has_dot_product();

}  // namespace tosaref::platform
