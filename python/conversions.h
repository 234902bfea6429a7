#pragma once

// Values on their way between Python and C++. They cross as bytes, and numpy's types are left to
// the package's Python half.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "core/graph.h"
#include "core/settings.h"
#include "python/gil.h"
#include "verif/judgement.h"

namespace tosaref::python {

namespace nb = nanobind;

/// Text from users' files need not be UTF-8. These two keep every byte of it.
nb::str to_python(std::string_view text);
std::string text_of(nb::handle text);
std::string path_of(nb::handle text);

/// The bytes of a contiguous array, or of anything else with a buffer. A copy, because another
/// thread could change the original during a run.
Buffer copy_of(nb::handle object);

/// From a dict of strings.
Settings settings_of(const nb::dict& values);

/// A tensor crosses as (type name, shape, bytes).
nb::tuple to_python(const TensorType& type, nb::handle bytes);
nb::tuple to_python(const Tensor& tensor);
nb::list to_python(const std::vector<Tensor>& tensors);
Shape shape_of(nb::handle sizes);
Tensor tensor_of(nb::handle triple);

/// As (passes, failing, worst elements, text).
nb::tuple to_python(const Judgement& judgement);

/// A tensor of a graph crosses as (type name, shape, name). A dynamic rank makes the shape None.
nb::list describe(const std::vector<const Value*>& values, bool as_declared = false);

/// One for each input, from its bytes alone unless the input's shape is dynamic.
std::vector<Tensor> inputs_of(const std::vector<const Value*>& inputs, const nb::list& arrays);

/// A watchdog for a run without the GIL: it lets Python handle signals, such as Ctrl-C.
std::function<void()> signal_watchdog();

}  // namespace tosaref::python
