#pragma once

// Takes out of a sketch's values what no device can be tested on.

#include "conformance/catalogue/sketch.h"

namespace tosaref {

/// Clips zero points, shifts and other parameters that draw() has not chosen to their legal values.
void keep_parameters_legal(const Sketch& sketch);

/// Changes the values that would make the result unpredictable.
void keep_predictable(Sketch& sketch);

/// Changes the values for which the specification allows very different results, such as subnormals
/// that a device may flush, so that an accuracy check of the result is fair.
void keep_unambiguous(Sketch& sketch);
void keep_unambiguous(Sketch& sketch, Accuracy::Mode mode);

/// Leaves the first element of each plane. FP_SPECIAL compares signs, which a transform leaves to
/// chance unless its input is an impulse.
void keep_impulses(const Sketch& sketch);

/// Brings the factors of a reduction closer to 1, until no order of them leaves the normal numbers.
void keep_products_normal(Sketch& sketch);

}  // namespace tosaref
