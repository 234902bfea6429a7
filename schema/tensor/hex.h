#pragma once

// Tensors as text for Verilog's $readmemh. docs/formats.md has the layout.

#include "core/tensor.h"

namespace tosaref {

inline constexpr Index most_on_a_hex_line = 4096;

/// Each line is one word of `per_line` elements, the first in its lowest bits.
std::string hex_text(const Tensor& tensor, Index per_line);

}  // namespace tosaref
