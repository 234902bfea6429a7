// How far legal devices may differ in a tensor of a random graph. The specification bounds each
// operator alone, so a fair graph goes on only from tensors in which they differ harmlessly.
#pragma once

#include "conformance/catalogue/sketch.h"

namespace tosaref {

/// Each includes those before it.
enum class Latitude {
  none,
  zero_signs,
  rounding,  ///< of moderate values
  wide,      ///< a flush, an overflow or a jump is open to them, so nothing may read it
};

/// That of an operator's results, given that of each input. Empty if no verdict on them is fair.
std::optional<Latitude> latitude_of(const Sketch& sketch, const std::vector<Latitude>& inputs,
                                    const std::vector<Tensor>& results);

}  // namespace tosaref
