#pragma once

// What the shape operators share. Their inputs are constants, so the check already runs their
// loops.

#include "ops/common/elementwise.h"
#include "quant/arithmetic.h"
#include "quant/ordering.h"

namespace tosaref {

inline constexpr Rule entries_within_level{"entries_within_level",
                                           REQUIRE{"the entry fits tensor_size_t"},
                                           "entries from -2^MAX_LOG2_SIZE to 2^MAX_LOG2_SIZE - 1"};
inline constexpr Rule length_within_level{"length_within_level",
                                          LEVEL_CHECK{"length(shape) <= MAX_SHAPE_LEN"},
                                          "shapes of at most MAX_SHAPE_LEN entries"};
inline constexpr Rule lengths_equal{"lengths_equal", ERROR_IF{"length(input1) != length(input2)"},
                                    "two shapes with as many entries"};
inline constexpr Rule dividend_not_negative{"dividend_not_negative", REQUIRE{"input1[i] >= 0"},
                                            "a dividend of 0 or more"};
inline constexpr Rule divisor_positive{"divisor_positive", REQUIRE{"input2[i] >= 1"},
                                       "a divisor of at least 1"};
inline constexpr Rule logarithm_exists{"logarithm_exists", REQUIRE{"input[i] >= 1"},
                                       "entries of at least 1"};

void check_length(Check& op, Index length);

/// Applies length_within_level and lengths_equal to the inputs, and gives the output their length.
Shapes same_length(Check& op);

/// `rules` are those of the loops.
Operator entrywise_operator(Operation operation, std::initializer_list<const char*> inputs,
                            Loops loops, const Rules& rules = {});

/// Narrows an exact result to an entry, with a REQUIRE that it fits the level's tensor_size_t.
/// `step` and `formula` are for `explain`.
Index as_entry(const Call& op, Int128 exact, const char* step, const char* formula, Index a,
               Index b);

inline void require_legal_division(Index dividend, Index divisor) {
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
