#include "search/probe/designs.h"

#include <cmath>

#include "quant/number_format.h"

namespace tosaref {
namespace {

using Term = DatapathSum::Term;

Term negative(Term term) { return {-term.input, term.weight}; }

/// As the type holds it.
double held_by(DType dtype, double number) {
  return dtype == DType::Unknown ? 1 : number_at(tensor_of({dtype}, {number}), 0);
}

}  // namespace

Designer::Designer(const Specimen& specimen, Random& random)
    : specimen_(specimen),
      random_(random),
      inputs_(range_of(specimen.types.input)),
      weights_(range_of(specimen.types.weight)),
      outputs_(range_of(specimen.types.output)) {}

Designer::FactorRange Designer::range_of(DType dtype) {
  if (dtype == DType::Unknown || !is_floating_point(dtype)) return {};
  const NumberFormat format = format_of(dtype);
  // fp8e4m3's top exponent lacks a significand.
  return {std::ilogb(format.normal_min), std::ilogb(format.highest) - (format.has_infinity ? 0 : 1),
          format.fraction_bits};
}

double Designer::significand(int bits) {
  return 1 + std::ldexp(static_cast<double>(random_.between(0, (Index{1} << bits) - 1)), -bits);
}

Term Designer::term(int exponent, int bits) {
  exponent = std::clamp(exponent, inputs_.least + weights_.least, inputs_.most + weights_.most);
  const int own = between(std::max(inputs_.least, exponent - weights_.most),
                          std::min(inputs_.most, exponent - weights_.least));
  const int input_bits =
      std::clamp(between(bits - weights_.fraction_bits, bits), 0, inputs_.fraction_bits);
  const int weight_bits = std::clamp(bits - input_bits, 0, weights_.fraction_bits);
  const double input = std::ldexp(significand(input_bits), own);
  const double weight = std::ldexp(significand(weight_bits), exponent - own);
  return {random_.one_in(2) ? input : -input, weight};
}

Term Designer::tiny_term(int exponent) {
  const int bits = between(0, 24);
  const bool has_subnormal = exponent < inputs_.least + weights_.least || random_.one_in(4);
  if (!has_subnormal) return term(exponent, bits);
  const bool is_weight = specimen_.has_weights() && random_.one_in(2);
  const FactorRange& small = is_weight ? weights_ : inputs_;
  const FactorRange& other = is_weight ? inputs_ : weights_;
  const int own = between(small.least - small.fraction_bits, small.least - 1);
  const double subnormal = std::ldexp(significand(small.fraction_bits), own);
  const double factor = std::ldexp(significand(std::min(bits, other.fraction_bits)),
                                   std::clamp(exponent - own, other.least, other.most));
  const double sign = random_.one_in(2) ? 1 : -1;
  return {held_by(specimen_.types.input, sign * (is_weight ? factor : subnormal)),
          held_by(specimen_.types.weight, is_weight ? subnormal : factor)};
}

double Designer::bias(int exponent, int bits) {
  const double size = std::ldexp(significand(std::clamp(bits, 0, outputs_.fraction_bits)),
                                 std::min(exponent, outputs_.most));
  return held_by(specimen_.types.output, random_.one_in(2) ? size : -size);
}

void Designer::place(Experiment& experiment, Term term) {
  const Index length = specimen_.length();
  const Index channels = specimen_.sizes.back();
  do {
    const Index near = random_.between(1, Index{1} << random_.between(0, 6));
    const Index step =
        random_.pick({Index{1}, near, near, near * channels, Index{1} << random_.between(0, 6),
                      random_.between(1, length)});
    last_place_ = ((last_place_ + (random_.one_in(2) ? step : -step)) % length + length) % length;
  } while (experiment.terms[last_place_]);
  experiment.terms[last_place_] = term;
}

bool Designer::find_range(const BlackBox& box) {
  if (specimen_.is_integer()) return true;
  const int most = inputs_.most + weights_.most;
  std::vector<Experiment> experiments;
  for (int exponent = 1; exponent <= most; ++exponent) {
    const auto power = [&](int of, double sign) {
      const Term any = term(of, 0);
      return Term{sign * std::fabs(any.input), any.weight};
    };
    // Far apart, so that no block takes all three.
    Experiment& experiment =
        experiments.emplace_back(Experiment{decltype(Experiment::terms)(specimen_.length())});
    experiment.terms.front() = power(exponent, 1);
    experiment.terms[specimen_.length() / 2] = experiment.terms.back() = power(exponent - 1, -1);
  }
  if (!specimen_.run(box, experiments)) return false;
  const auto exact =
      std::ranges::find_if(experiments, [](const Experiment& each) { return each.result != 0; }) -
      experiments.begin();
  if (exact < most) accumulator_exponent = static_cast<int>(exact);
  constexpr int enough = 40;
  const int top = std::min(static_cast<int>(exact), enough);
  highest_ = top - (accumulator_exponent ? 3 : 0);
  lowest_ = std::max(1 - std::max(top, 15), outputs_.least);
  return true;
}

void Designer::add_triple(Experiment& experiment) {
  const int bits =
      std::min({inputs_.fraction_bits, outputs_.fraction_bits, specimen_.has_weights() ? 6 : 0});
  const Term large = term(highest_, 0);
  Term tiny = term(lowest_ + bits, 0);
  tiny.input *= 1 + (bits > 0 ? std::ldexp(1, -bits) : 0);
  const std::array terms{large, negative(large), tiny};
  for (const Index i : random_.permutation(3)) place(experiment, terms[i]);
}

void Designer::add_roundings(Experiment& experiment, bool has_bias) {
  const int top = random_.one_in(2) ? highest_ - 1 : between(lowest_ + 8, highest_ - 1);
  const bool seeks_ties = !suspected_widths.empty() && random_.one_in(2);
  const auto bits_under = [&](int exponent) {
    if (seeks_ties) return between(0, std::min(3, exponent - lowest_));
    return between(0, 3) == 0 ? between(0, exponent - lowest_) : exponent - lowest_;
  };
  const auto small_exponent = [&] {
    const int depth = seeks_ties ? random_.pick(suspected_widths) + between(-2, 2)
                                 : between(0, random_.pick({12, 30, 44}));
    return std::max(top - depth, lowest_);
  };
  std::vector<Term> terms;
  if (!random_.one_in(6)) {
    const Term large = terms.emplace_back(term(top, bits_under(top)));
    // It cancels wholly, or but for the last bits of the product.
    const double product = large.input * large.weight;
    const int shift =
        std::clamp(std::ilogb(product) - std::ilogb(large.input), weights_.least, weights_.most);
    const Term leading{-held_by(specimen_.types.input, std::ldexp(product, -shift)),
                       std::ldexp(1, shift)};
    terms.push_back(random_.one_in(3) && std::isfinite(leading.input) ? leading : negative(large));
  }
  for (Index count = random_.between(1, random_.pick({1, 2, 6})); count > 0; --count) {
    const int exponent = std::min(small_exponent(), highest_ - 3);
    terms.push_back(term(exponent, bits_under(exponent)));
  }
  for (const Index i : random_.permutation(std::ssize(terms))) place(experiment, terms[i]);
  if (!has_bias) return;
  const int exponent = std::min(small_exponent(), highest_ - 3);
  experiment.bias = bias(exponent, bits_under(exponent));
}

void Designer::add_crowd(Experiment& experiment) {
  const bool has_one_sign = random_.one_in(2);
  // A block that follows would cut the accumulator, and so hide how wide it is.
  const bool is_at_end = random_.one_in(2);
  for (Index count = random_.between(2, random_.pick({4, 8, 64})); count > 0; --count) {
    const Term any = term(between(random_.one_in(2) ? -9 : -1, 0), 30);
    const Term next = has_one_sign && any.input < 0 ? negative(any) : any;
    if (is_at_end) {
      experiment.terms[specimen_.length() - count] = next;
    } else {
      place(experiment, next);
    }
  }
}

void Designer::add_overflow(Experiment& experiment) {
  const int edge = random_.one_in(3)
                       ? outputs_.most
                       : accumulator_exponent.value_or(random_.pick({15, 31, 63, 127}));
  const Term large = term(edge + between(-1, 2), between(0, 12));
  place(experiment, large);
  for (Index count = random_.between(0, 3); count > 0; --count)
    place(experiment,
          random_.one_in(3) ? negative(large) : term(edge + between(-2, 1), between(0, 12)));
  if (random_.one_in(12))
    place(experiment,
          {held_by(specimen_.types.input, random_.pick<double>({NAN, INFINITY, -INFINITY})), 1});
}

void Designer::add_underflow(Experiment& experiment) {
  const int accumulator = 1 - accumulator_exponent.value_or(random_.pick({15, 31, 127}));
  const int edge = random_.pick({outputs_.least, accumulator, accumulator, accumulator, -14});
  const int depth = random_.pick({3, 12, 30});
  for (Index count = random_.between(1, 4); count > 0; --count) {
    const Term tiny = tiny_term(edge + between(-depth, 2));
    place(experiment, tiny);
    if (random_.one_in(8)) place(experiment, negative(tiny));
  }
  if (specimen_.has_bias() && random_.one_in(6))
    experiment.bias = bias(outputs_.least + between(-6, 2), 10);
}

void Designer::add_integers(Experiment& experiment, bool has_one_sign) {
  // No partial sum may break the specification's own limit.
  const int input_bits = std::min(bit_width(specimen_.types.input) - 1, 17);
  const int weight_bits = specimen_.has_weights() ? bit_width(specimen_.types.weight) - 1 : 0;
  const int bits = std::min(between(0, input_bits + weight_bits + 3), input_bits + weight_bits);
  const int own = std::clamp(bits - weight_bits / 2, std::max(bits - weight_bits, 0),
                             std::min(bits, input_bits));
  const auto about = [&](int width) {
    return static_cast<double>(random_.between((Index{1} << width) / 2, (Index{1} << width) - 1) |
                               1);
  };
  double sign = random_.one_in(2) ? 1 : -1;
  const Index stretch = Index{1} << random_.between(0, 11);
  const Index end = has_one_sign && !random_.one_in(3) ? stretch : specimen_.length();
  for (Index k : range(std::min(end, specimen_.length()))) {
    if (!has_one_sign && random_.one_in(stretch + 1)) sign = -sign;
    const double input = sign * about(own);
    experiment.terms[k] = {input, specimen_.has_weights() ? about(bits - own) : 1};
  }
  if (specimen_.has_bias() && random_.one_in(2))
    experiment.bias = sign * about(between(1, std::min(bit_width(specimen_.types.output) - 2,
                                                       has_one_sign ? 46 : bits + 12)));
}

std::vector<Experiment> Designer::make(Design design, Index count) {
  std::vector experiments(count, Experiment{decltype(Experiment::terms)(specimen_.length())});
  const Index last = specimen_.length() - 1;
  for (Experiment& experiment : experiments) {
    last_place_ = random_.one_in(4) ? random_.pick({Index{0}, last}) : random_.between(0, last);
    switch (design) {
      case Design::triples: add_triple(experiment); break;
      case Design::roundings: add_roundings(experiment, false); break;
      case Design::crowds: add_crowd(experiment); break;
      case Design::biases: add_roundings(experiment, true); break;
      case Design::overflows: add_overflow(experiment); break;
      case Design::underflows: add_underflow(experiment); break;
      case Design::ramps: add_integers(experiment, true); break;
      case Design::walks: add_integers(experiment, false); break;
    }
  }
  return experiments;
}

}  // namespace tosaref
