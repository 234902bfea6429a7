#pragma once

// MPFR is the oracle: it rounds correctly to any precision and any range of exponents.

#include <mpfr.h>

#include <array>

#include "core/dtype.h"
#include "core/op.h"

namespace tosaref::testing {

using Function = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

int copy(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode);
struct UnaryFunction {
  Op op;
  Function function;
};

/// Every float operator of one operand.
extern const std::array<UnaryFunction, 13> unary_functions;

/// function(x), rounded once to a float type, and then treated as the type treats an overflow.
double rounded_by_mpfr(Function function, double x, DType dtype);

/// The number that the bits stand for, from the format's definition.
double decoded(DType dtype, Index bits);

}  // namespace tosaref::testing
