#include "quant/maths.h"

#include <sleef.h>

// SLEEF's "cinz" functions avoid fused multiply-add, so every processor computes the same bits.
// "u10" bounds their error by 1.0 unit in the last place of an fp64.

namespace tosaref::maths {

double exp(double x) { return Sleef_cinz_expd1_u10purec(x); }
double expm1(double x) { return Sleef_cinz_expm1d1_u10purec(x); }
double log(double x) { return Sleef_cinz_logd1_u10purec(x); }
double sin(double x) { return Sleef_cinz_sind1_u10purec(x); }
double cos(double x) { return Sleef_cinz_cosd1_u10purec(x); }
double tanh(double x) { return Sleef_cinz_tanhd1_u10purec(x); }
double erf(double x) { return Sleef_cinz_erfd1_u10purec(x); }
double sigmoid(double x) { return 1 / (1 + exp(-x)); }
double pow(double base, double exponent) { return Sleef_cinz_powd1_u10purec(base, exponent); }

}  // namespace tosaref::maths
