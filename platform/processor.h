#pragma once

// What the processor has, and the system lets a program use.

namespace tosaref::platform {

/// With FMA, F16C and BMI2.
bool has_avx2();
/// All that has_avx2() asks, and AVX-512 BW, DQ, VL and VNNI.
bool has_avx512_vnni();
/// NEON's dot-product instructions.
bool has_dot_product();

}  // namespace tosaref::platform
