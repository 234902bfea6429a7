#pragma once

// What the shape operators share. Their inputs are constants, so the check already runs their
// loops.

#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"
#include "quant/ordering.h"

namespace tosaref {

inline constexpr Rule entries_within_level{Verdict::unpredictable, "entries_within_level",
                                           "entries from -2^MAX_LOG2_SIZE to 2^MAX_LOG2_SIZE - 1"};
inline constexpr Rule length_within_level{Verdict::unpredictable, "length_within_level",
                                          "shapes of at most MAX_SHAPE_LEN entries"};
inline constexpr Rule lengths_equal{Verdict::error, "lengths_equal",
                                    "two shapes with as many entries"};
inline constexpr Rule dividend_not_negative{Verdict::unpredictable, "dividend_not_negative",
                                            "a dividend of 0 or more"};
inline constexpr Rule divisor_positive{Verdict::unpredictable, "divisor_positive",
                                       "a divisor of at least 1"};
inline constexpr Rule logarithm_exists{Verdict::unpredictable, "logarithm_exists",
                                       "entries of at least 1"};

void check_length(Check& op, Index length);

/// Applies length_within_level and lengths_equal to the inputs, and gives the output their length.
Shapes same_length(Check& op);

/// `rules` are those of the loops.
Operator entrywise_operator(std::initializer_list<const char*> inputs, Loops loops,
                            std::initializer_list<Rule> rules = {});

/// The exact result of a step, which must fit the level's tensor_size_t.
Index as_entry(const Call& op, Int128 exact, const char* step, const char* formula, Index a,
               Index b);

inline void require_divisible(Index dividend, Index divisor) {
  if (dividend < 0) fail(dividend_not_negative, "{} / {}", dividend, divisor);
  if (divisor < 1) fail(divisor_positive, "{} / {}", dividend, divisor);
}

inline void require_logarithm(Index entry) {
  if (entry < 1) fail(logarithm_exists, "{}", entry);
}

/// The bits that it takes to write the number.
inline Index bit_length(Index number) {
  const Index length = 64 - std::countl_zero(static_cast<std::uint64_t>(number));
  return noted(length, "count", "the bits of {}", number);
}

}  // namespace tosaref
