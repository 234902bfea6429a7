#pragma once

#include <vector>

#include "core/dtype.h"

namespace tosaref {

/// The values at which implementations of a type tend to go wrong.
std::vector<double> special_values(DType dtype);

}  // namespace tosaref
