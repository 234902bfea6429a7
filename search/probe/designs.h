// Dot products that each show one side of a datapath, and as little as possible of the others.
#pragma once

#include "core/random.h"
#include "search/probe/specimen.h"

namespace tosaref {

enum class Design {
  /// A large term, its negative, and a tiny one. The tiny one survives only if the other two meet
  /// before it meets either, whatever the precision and the rounding.
  triples,
  /// Large terms that cancel leave the small ones as they were rounded beside them.
  roundings,
  /// Many terms of like size, as a network has them. Their carries make a sum longer than a term.
  crowds,
  biases,
  overflows,
  underflows,
  /// Integers of one sign, whose order does not matter.
  ramps,
  /// Integers that go up and down.
  walks,
};

class Designer {
 public:
  Designer(const Specimen& specimen, Random& random);

  /// Finds how large a term can be before anything overflows. Returns false if the black box gives
  /// no results.
  bool find_range(const BlackBox& box);

  [[nodiscard]] std::vector<Experiment> make(Design design, Index count);

  /// The exponent of the largest power of two that the accumulator holds, if the operands can pass
  /// it.
  std::optional<int> accumulator_exponent;
  /// How many bits a guess keeps. Ties at those places put its roundings to the test.
  std::vector<int> suspected_widths;

 private:
  /// The exponents of a factor's normal numbers, and its fraction's bits.
  struct FactorRange {
    int least = 0;
    int most = 0;
    int fraction_bits = 0;
  };

  static FactorRange range_of(DType dtype);
  int between(int least, int most) {
    return static_cast<int>(random_.between(least, std::max(least, most)));
  }
  double significand(int bits);
  /// A product with about that exponent, and with at most so many more bits, from normal factors.
  DatapathSum::Term term(int exponent, int bits);
  /// The same, in which a factor may be subnormal.
  DatapathSum::Term tiny_term(int exponent);
  double bias(int exponent, int bits);

  /// Puts the term in a free place, which is often near that of the one before.
  void place(Experiment& experiment, DatapathSum::Term term);

  void add_triple(Experiment& experiment);
  void add_roundings(Experiment& experiment, bool has_bias);
  void add_crowd(Experiment& experiment);
  void add_overflow(Experiment& experiment);
  void add_underflow(Experiment& experiment);
  void add_integers(Experiment& experiment, bool has_one_sign);

  const Specimen& specimen_;
  Random& random_;
  FactorRange inputs_;
  FactorRange weights_;
  FactorRange outputs_;
  /// Between these exponents no bit is subnormal, and nothing overflows.
  int lowest_ = 0;
  int highest_ = 0;
  Index last_place_ = 0;
};

}  // namespace tosaref
