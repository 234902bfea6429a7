// A datapath's sums against MPFR, with the lanes and the blocks written out as the manual words
// them.

#include "quant/datapath_sum.h"

#include <mpfr.h>

#include <cfloat>

#include "tests/support/datapaths.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using Term = DatapathSum::Term;

struct Big {
  explicit Big(double number = 0, mpfr_prec_t bits = 1200) {
    mpfr_init2(value, bits);
    mpfr_set_d(value, number, MPFR_RNDN);
  }
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;
  ~Big() { mpfr_clear(value); }

  mpfr_t value;
};

/// With the format's subnormals, and no limit above.
double rounded_in(const Big& exact, FloatFormat format, mpfr_rnd_t mode) {
  Big result(0, format.fraction_bits + 1);
  int inexact = mpfr_set(result.value, exact.value, mode);
  const mpfr_exp_t usual = mpfr_get_emin();
  mpfr_set_emin(3 - (1 << (format.exponent_bits - 1)) - format.fraction_bits);
  inexact = mpfr_check_range(result.value, inexact, mode);
  mpfr_subnormalize(result.value, inexact, mode);
  mpfr_set_emin(usual);
  return mpfr_get_d(result.value, mode);
}

mpfr_rnd_t mode_of(FloatRounding rounding) {
  return std::array{MPFR_RNDN, MPFR_RNDZ, MPFR_RNDN, MPFR_RNDU,
                    MPFR_RNDD}[static_cast<int>(rounding)];
}

double oracle_round(const Big& exact, FloatFormat format, FloatRounding rounding,
                    SumPath::Overflow overflow, bool flushes) {
  if (mpfr_regular_p(exact.value) == 0) return mpfr_get_d(exact.value, MPFR_RNDN);
  double result = rounded_in(exact, format, mode_of(rounding));
  const double away = rounded_in(exact, format, MPFR_RNDA);
  if (rounding == FloatRounding::nearest_away &&
      mpfr_cmp_d(exact.value, (away + rounded_in(exact, format, MPFR_RNDZ)) / 2) == 0)
    result = away;
  const int top = 1 << (format.exponent_bits - 1);
  if (std::fabs(result) >= std::ldexp(1, top)) {
    const bool is_inwards = rounding == FloatRounding::toward_zero ||
                            rounding == (result > 0 ? FloatRounding::down : FloatRounding::up);
    const bool is_finite = overflow == SumPath::Overflow::saturate ||
                           (overflow == SumPath::Overflow::ieee && is_inwards);
    return std::copysign(
        is_finite ? std::ldexp(1 - std::ldexp(1, -format.fraction_bits - 1), top) : inf, result);
  }
  return flushes && std::fabs(result) < std::ldexp(1, 2 - top) ? std::copysign(0, result) : result;
}

struct Oracle {
  [[nodiscard]] double to_accumulator(const Big& exact) const {
    return oracle_round(exact, *path.accumulator, path.rounding, path.overflow, path.flush.sums);
  }

  [[nodiscard]] double add(double a, double b) const {
    Big sum(a);
    mpfr_add_d(sum.value, sum.value, b, mode_of(path.rounding));
    return to_accumulator(sum);
  }

  [[nodiscard]] double add_block(double sum, std::span<const Term> terms) const {
    int top = path.block.least_exponent;
    Numbers addends{sum};
    if (sum != 0 && std::isfinite(sum))
      top = std::max({top, std::ilogb(sum), 2 - (1 << (path.accumulator->exponent_bits - 1))});
    for (const auto& [x, w] : terms) {
      if (std::isnormal(addends.emplace_back(x * w)))
        top = std::max(top, std::max(std::ilogb(x), -126) + std::max(std::ilogb(w), -126));
    }
    Big total;
    for (const double addend : addends) {
      Big cut(addend);
      mpfr_mul_2si(cut.value, cut.value, path.block.fraction_bits - top, MPFR_RNDN);
      path.block.rounding == FloatRounding::nearest_away
          ? mpfr_round(cut.value, cut.value)
          : mpfr_rint(cut.value, cut.value, mode_of(path.block.rounding));
      mpfr_add(total.value, total.value, cut.value, MPFR_RNDN);
    }
    mpfr_mul_2si(total.value, total.value, top - path.block.fraction_bits, MPFR_RNDN);
    const double result = to_accumulator(total);
    return result == 0 ? 0 : result;
  }

  [[nodiscard]] double joined(Numbers lanes) const {
    while (lanes.size() > 1) {
      Numbers fewer;
      const std::size_t half = lanes.size() / 2;
      if (path.join == SumPath::Join::sequential) {
        fewer = {add(lanes[0], lanes[1])};
        fewer.insert(fewer.end(), lanes.begin() + 2, lanes.end());
      }
      for (std::size_t i = 0; i < half && path.join != SumPath::Join::sequential; ++i)
        fewer.push_back(path.join == SumPath::Join::tree ? add(lanes[2 * i], lanes[2 * i + 1])
                                                         : add(lanes[i], lanes[i + half]));
      if (path.join == SumPath::Join::tree && lanes.size() % 2 == 1) fewer.push_back(lanes.back());
      lanes = fewer;
    }
    return lanes.front();
  }

  [[nodiscard]] double sum(std::vector<Term> terms, double bias) const {
    const auto flush = [&](double& x) {
      x = path.flush.inputs && std::fabs(x) < FLT_MIN ? std::copysign(0, x) : x;
    };
    flush(bias);
    for (Term& term : terms) {
      flush(term.input);
      flush(term.weight);
    }
    const Index step = path.products == SumPath::Products::aligned ? path.block.size : 1;
    const Index units = divide_up(std::ssize(terms), step);
    Numbers lanes(path.lanes == SumPath::lane_for_each_term ? units : path.lanes);
    if (path.bias == SumPath::Bias::first) lanes[0] = to_accumulator(Big(bias));
    for (Index unit : range(units)) {
      double& lane = lanes[unit % lanes.size()];
      const auto own =
          std::span(terms).subspan(unit * step, std::min(step, std::ssize(terms) - unit * step));
      double product = own[0].input * own[0].weight;
      if (path.products == SumPath::Products::rounded)
        product = oracle_round(Big(product), path.product_format.value_or(*path.accumulator),
                               path.rounding, path.overflow, path.flush.products);
      lane =
          path.products == SumPath::Products::aligned ? add_block(lane, own) : add(lane, product);
    }
    const auto to_output = [&](const Big& exact) {
      return oracle_round(exact, fp32_format, path.output_rounding, {}, path.flush.output);
    };
    const double total = joined(lanes);
    Big result(to_output(Big(path.bias == SumPath::Bias::last ? add(total, bias) : total)));
    if (path.bias == SumPath::Bias::after_rounding)
      mpfr_add_d(result.value, result.value, bias, mode_of(path.output_rounding));
    return to_output(result);
  }

  SumPath path;
};

TEST_CASE("datapath: a sum equals MPFR's, in any order, format and rounding") {
  std::array<Index, 3> seen{};  // zeros or subnormals, normal numbers, and the rest
  for (Index trial : range(6000)) {
    Random random(trial);
    const SumPath path = random_path(random);
    const Shape sizes{random.between(1, 3), random.between(1, 3), random.between(1, 7)};
    const auto centre = static_cast<int>(random.pick({0, 0, -7, 7, -66, 62}));
    const auto number = [&](int around) -> double {
      if (random.one_in(300)) return random.pick({inf, nan, 0x1p-130, -0.0});
      const double significand = std::ldexp(
          static_cast<double>(random.between(-(1 << 23), 1 << 23) >> random.pick({0, 12, 20})),
          -12);
      return static_cast<float>(
          std::ldexp(significand, around - static_cast<int>(random.between(4, 12))));
    };
    std::vector<Term> terms;
    for (Index k : range(sizes.count())) {
      const Term earlier = k > 0 ? random.pick(terms) : Term{};
      const double x = number(centre);
      terms.push_back(random.one_in(4) ? Term{-earlier.input, earlier.weight}
                                       : Term{x, number(centre)});
    }
    const double bias = number(random.one_in(2) ? 0 : std::clamp(2 * centre, -130, 110));

    std::vector<Term> in_order;
    Shape loops;
    for (Index i : range(3)) loops.push_back(sizes[static_cast<int>(path.order[i + 1]) - 1]);
    for (Index k : range(sizes.count())) {
      Shape index(3);
      for (Index i : range(3))
        index[static_cast<int>(path.order[i + 1]) - 1] = loops.index_of(k)[i];
      in_order.push_back(terms[sizes.offset_of(index)]);
    }
    const double wanted = Oracle{path}.sum(in_order, bias);
    const DatapathSum arithmetic(path, {DType::Fp32, DType::Fp32, DType::Fp32, DType::Fp32});
    const double total = arithmetic
                             .sum(
                                 {path, sizes}, [&](Index k) { return terms[k]; }, bias)
                             .value;
    REQUIRE_MESSAGE(are({arithmetic.output(total, bias)}) == are({wanted}), trial, " ",
                    text_of(path));
    ++seen[!std::isfinite(wanted) ? 2 : std::fabs(wanted) >= FLT_MIN ? 1 : 0];
  }
  CHECK(std::ranges::min(seen) > 200);
}

TEST_CASE("datapath: an integer accumulator wraps or saturates at each step") {
  const Numbers terms{100, 100, -100, -90};
  const auto sum = [&](SumPath path, std::optional<double> bias = {}) {
    path.integer_bits = 8;
    const DatapathSum arithmetic(path, {DType::Int8, DType::Int8, DType::Int32, DType::Int32});
    const auto [value, has_overflowed] = arithmetic.sum(
        {path, {4}},
        [&](Index k) {
          return Term{terms[k], 1};
        },
        bias);
    return std::pair(value, has_overflowed);
  };
  using enum SumPath::Overflow;
  CHECK(sum({.overflow = wrap}) == std::pair(10.0, true));
  CHECK(sum({.overflow = wrap}, 120) == std::pair(-126.0, true));
  CHECK(sum({.overflow = saturate}) == std::pair(127.0 - 190, true));
  CHECK(sum({.lanes = 2, .overflow = saturate}) == std::pair(10.0, false));
  CHECK(sum({.overflow = saturate, .bias = SumPath::Bias::first}, -80) == std::pair(-70.0, false));
}

}  // namespace
}  // namespace tosaref::testing
