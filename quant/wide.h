#pragma once

// Steps in 64 bits, for values that are known to fit. They are the plain C++ operators, under names
// that `tosaref explain` can show.

#include <algorithm>

#include "quant/trace.h"

namespace tosaref {

inline std::int64_t wide_add(std::int64_t a, std::int64_t b) {
  return noted(a + b, "add", "{} + {}", a, b);
}

inline std::int64_t wide_sub(std::int64_t a, std::int64_t b) {
  return noted(a - b, "subtract", "{} - {}", a, b);
}

inline std::int64_t wide_mul(std::int64_t a, std::int64_t b) {
  return noted(a * b, "multiply", "{} * {}", a, b);
}

inline std::int64_t shift_left(std::int64_t value, int bits) {
  return noted(value << bits, "shift", "{} << {}", value, bits);
}

/// Rounds down.
inline std::int64_t shift_right(std::int64_t value, int bits) {
  return noted(value >> bits, "shift", "{} >> {}", value, bits);
}

inline std::int64_t shift_in_zeros(std::uint64_t bits, int count) {
  return noted(static_cast<Int64>(bits >> count), "shift", "{} >> {}", static_cast<Int64>(bits),
               count);
}

/// The addition that makes a later shift_right() round.
inline std::int64_t add_rounding(std::int64_t value, std::int64_t round) {
  return noted(value + round, "round", "{} + {}", value, round);
}

inline std::int64_t apply_clip_s(std::int64_t value, std::int64_t lowest, std::int64_t highest) {
  return noted(std::clamp(value, lowest, highest), "clip", "{} to [{}, {}]", value, lowest,
               highest);
}

}  // namespace tosaref
