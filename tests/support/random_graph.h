#pragma once

#include <functional>

#include "conformance/catalogue/sketch.h"

namespace tosaref::testing {

using SketchFilter = std::function<bool(const Sketch&)>;

/// About `length` operators of any kind and type, each fed from the results of earlier ones. It
/// breaks no static rule, and seldom a REQUIRE. It has only operators that `allows` passes.
TestCase random_graph(
    Random& random, Index length, const SketchFilter& allows = [](const Sketch&) { return true; });

}  // namespace tosaref::testing
