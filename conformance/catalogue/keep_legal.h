#pragma once

// Takes out of a sketch's values what no device can be tested on.

#include "conformance/catalogue/sketch.h"

namespace tosaref {

/// For a zero point, a multiplier or a shift that draw() has not chosen.
void keep_parameter_legal(const Sketch& sketch, const Sketch::Slot& input);

/// Changes the values that would make the result unpredictable.
void keep_predictable(Sketch& sketch);

/// Changes the values for which the specification allows very different results, such as subnormals
/// that a device may flush, so that an accuracy check of the result is fair.
void keep_unambiguous(Sketch& sketch);

/// In a type whose subnormals a device may flush.
void flush_subnormals(const Tensor& tensor);

}  // namespace tosaref
