// AVG_POOL2D_ADAPTIVE: AVG_POOL2D, with the kernel, the stride and the padding as inputs.

#include "ops/tensor/window.h"

namespace tosaref::ops::AVG_POOL2D_ADAPTIVE {

Operator define() { return with_window_as_inputs(*find_operator(Op::AVG_POOL2D)); }

}  // namespace tosaref::ops::AVG_POOL2D_ADAPTIVE
