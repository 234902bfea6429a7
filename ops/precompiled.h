#pragma once

// Parsed once for all the operators. Each file still includes what it uses.

#include <cmath>

#include "ops/common/accuracy.h"
#include "ops/common/elementwise.h"
#include "ops/common/view.h"
#include "ops/operator.h"
#include "quant/arithmetic.h"
#include "quant/ordering.h"
