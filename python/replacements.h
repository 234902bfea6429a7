#pragma once

#include "python/conversions.h"
#include "reference_model/options.h"

namespace tosaref::python {

/// From a dict of functions by name. Each takes a node's tensors, its attributes and the
/// descriptions of its outputs, and gives the outputs' bytes.
std::vector<Replacement> replacements_of(const nb::dict& functions);

}  // namespace tosaref::python
