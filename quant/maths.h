#pragma once

// The transcendental functions in fp64. They never call the host's maths library, so they give the
// same bits everywhere. An operator rounds the result once to its own type.

namespace tosaref::maths {

double exp(double x);
double expm1(double x);
double log(double x);
double sin(double x);
double cos(double x);
double tanh(double x);
double erf(double x);
double sigmoid(double x);
double pow(double base, double exponent);

}  // namespace tosaref::maths
