#pragma once

#include <functional>

#include "conformance/catalogue/sketch.h"
#include "core/selection.h"

namespace tosaref {

using SketchFilter = std::function<bool(const Sketch&)>;

/// About `length` operators of any kind and type, each fed from the results of earlier ones. It
/// breaks no static rule, and seldom a REQUIRE. It has only operators that `allows` passes.
TestCase random_graph(
    Random& random, Index length, const SketchFilter& allows = [](const Sketch&) { return true; });

/// The same for a device: from 2 to 30 operators within the selection, besides the constants, with
/// a valid result on which legal devices agree closely. RESHAPE, TILE and SLICE may join them.
TestCase random_device_graph(Random& random, const Selection& selection);

}  // namespace tosaref
