#pragma once

// The parts of the native module, each in the file of its name.

#include "python/conversions.h"

namespace tosaref::python {

void bind_model(nb::module_& module);
void bind_analysis(nb::module_& module);
void bind_compat(nb::module_& module);
void bind_tensor_tools(nb::module_& module);

}  // namespace tosaref::python
