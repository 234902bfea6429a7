// MAX_POOL2D_ADAPTIVE: MAX_POOL2D, with the kernel, the stride and the padding as inputs.

#include "ops/tensor/window.h"

namespace tosaref::ops::MAX_POOL2D_ADAPTIVE {

Operator define() { return with_window_as_inputs(*find_operator(Op::MAX_POOL2D)); }

}  // namespace tosaref::ops::MAX_POOL2D_ADAPTIVE
