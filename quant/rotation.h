#pragma once

// The factors of a Fourier transform.

#include <numbers>
#include <vector>

#include "core/shape.h"
#include "quant/maths.h"

namespace tosaref {

struct Rotation {
  double cos;
  double sin;
};

/// The rotation by sign * 2 pi * (ay / H + ax / W), at [ay * W + ax].
inline std::vector<Rotation> rotation_table(Index H, Index W, double sign) {
  std::vector<Rotation> table;
  table.reserve(H * W);
  for (Index ay : range(H)) {
    for (Index ax : range(W)) {
      const double turns = double(ay) / double(H) + double(ax) / double(W);
      const double angle = sign * 2 * std::numbers::pi * turns;
      table.push_back({maths::cos(angle), maths::sin(angle)});
    }
  }
  return table;
}

/// Whether step / size of a turn is a whole number of half turns.
constexpr bool is_half_turns(Index step, Index size) { return 2 * step % size == 0; }

}  // namespace tosaref
