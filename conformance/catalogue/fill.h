#pragma once

// Puts values into the data inputs of a sketch.

#include "conformance/catalogue/sketch.h"

namespace tosaref {

enum class Pattern {
  random,    ///< integers over their whole range; floats of moderate size
  special,   ///< the special values, in every combination if the operator is elementwise
  ties,      ///< values whose results lie half-way between two representable ones
  extremes,  ///< only the largest and the smallest finite values
  spread,    ///< every magnitude, and the edges of the output's range
  nans,      ///< so many NaNs that some windows hold nothing else
  needles,   ///< along the axis all are alike but one, which takes each place in turn
};

/// Whether the input must be a constant even with EXT-DYNAMIC.
bool is_fixed_parameter(const Sketch::Slot& input);

/// The tensors whose values are free, as opposed to those that draw() has chosen.
std::vector<Sketch::Slot*> data_of(Sketch& sketch);

/// Moves each large int64 a little towards zero, because a double has left its low bits empty.
void randomise_low_bits(Sketch& sketch, Random& random);

/// The values may break a REQUIRE.
void fill(Sketch& sketch, Pattern pattern, Random& random);

/// One of Appendix A's data sets, for a float operator that sums products.
void fill_data_set(Sketch& sketch, Index set);

}  // namespace tosaref
