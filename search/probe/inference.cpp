#include "search/probe/inference.h"

#include <bit>
#include <cmath>

namespace tosaref {
namespace {

using Products = SumPath::Products;
/// Is given each variant of a path, and returns true to end the search.
using Consider = std::function<bool(const SumPath&)>;

constexpr std::array roundings{FloatRounding::nearest_even, FloatRounding::toward_zero,
                               FloatRounding::nearest_away, FloatRounding::up, FloatRounding::down};
constexpr int least_fraction_bits = 7;
/// Variants that are tried before it gives up. Most take a few microseconds.
constexpr Index most_variants = 1'500'000;

/// Those of the usual formats first.
std::vector<int> fraction_widths() {
  std::vector widths{23, 10, 7};
  for (int bits = least_fraction_bits; bits <= SumPath::most_fraction_bits; ++bits) {
    if (std::ranges::count(widths, bits) == 0) widths.push_back(bits);
  }
  return widths;
}

/// The orders that differ for a sum of these sizes, the specification's first.
std::vector<std::array<SumPath::Axis, 4>> orders_for(const Shape& sizes) {
  std::array order = SumPath().order;
  auto* const first = order.end() - sizes.rank();
  auto* const last = order.end() - (sizes.back() == 1 ? 1 : 0);
  std::vector<std::array<SumPath::Axis, 4>> orders;
  do {
    orders.push_back(order);
  } while (std::next_permutation(first, last));
  return orders;
}

bool each_structure(SumPath path, const Shape& sizes, const Consider& consider) {
  const std::vector<Index> blocks =
      path.integer_bits > 0 ? std::vector<Index>{1}
                            : std::vector<Index>{1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 64};
  for (const Index lanes :
       {1, 2, 4, 8, 16, 0, 32, 64, 3, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 24, 128}) {
    for (const Index block : blocks) {
      for (const auto join :
           {SumPath::Join::sequential, SumPath::Join::tree, SumPath::Join::halves}) {
        const bool is_other =
            join == SumPath::Join::halves
                ? lanes > 2 && std::has_single_bit(static_cast<std::uint64_t>(lanes))
                : join == SumPath::Join::sequential || lanes > 3 || lanes == 0;
        for (const auto& order : is_other ? orders_for(sizes) : decltype(orders_for(sizes)){}) {
          std::tie(path.lanes, path.block.size, path.join, path.order) =
              std::tie(lanes, block, join, order);
          if (path.integer_bits == 0)
            path.products = block > 1 ? Products::aligned : Products::fused;
          if (consider(path)) return true;
        }
      }
    }
  }
  return false;
}

bool each_accumulator(SumPath path, int exponent_bits, const Consider& consider) {
  for (const FloatRounding rounding : roundings) {
    for (const int bits : fraction_widths()) {
      path.rounding = rounding;
      path.accumulator = {exponent_bits, bits};
      if (consider(path)) return true;
    }
  }
  return false;
}

bool each_arithmetic(SumPath path, int exponent_bits, const Consider& consider) {
  if (path.block.size == 1) {
    path.products = Products::rounded;
    if (each_accumulator(path, exponent_bits, consider)) return true;
    path.products = Products::fused;
    if (each_accumulator(path, exponent_bits, consider)) return true;
    for (const FloatFormat format : {fp32_format, fp16_format, bf16_format}) {
      SumPath rounded = path;
      rounded.products = Products::rounded;
      rounded.product_format = format;
      if (each_accumulator(rounded, exponent_bits, consider)) return true;
    }
  }
  path.products = Products::aligned;
  for (const int bits : fraction_widths()) {
    for (const FloatRounding rounding : roundings) {
      path.block.fraction_bits = bits;
      path.block.rounding = rounding;
      if (each_accumulator(path, exponent_bits, consider)) return true;
    }
  }
  return false;
}

/// Sets one member to each of the values in turn.
template <class Member, class Values>
bool each_value(SumPath path, Member SumPath::*member, const Values& values,
                const Consider& consider) {
  return std::ranges::any_of(values, [&](Member value) {
    path.*member = value;
    return consider(path);
  });
}

bool each_bias(const SumPath& path, const Consider& consider) {
  using enum SumPath::Bias;
  return each_value(path, &SumPath::bias, std::array{after_rounding, last, first}, consider);
}

bool each_range(SumPath path, const Consider& consider) {
  using enum SumPath::Overflow;
  const int found = path.accumulator->exponent_bits;
  std::vector widths{8, 5, 6, 7, 9};
  std::erase(widths, found);
  widths.insert(widths.begin(), found);
  for (const int bits : widths) {
    path.accumulator->exponent_bits = bits;
    if (each_value(path, &SumPath::overflow, std::array{ieee, infinity, saturate}, consider))
      return true;
  }
  return false;
}

bool each_flush(SumPath path, const Consider& consider) {
  std::vector<int> exponents{SumPath::no_least_exponent};
  for (int exponent = -160; path.products == Products::aligned && exponent < -10; ++exponent) {
    if (exponent < -110 || exponent > -40) exponents.push_back(exponent);
  }
  for (const int exponent : exponents) {
    path.block.least_exponent = exponent;
    for (const int places : {0, 15, 1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14}) {
      path.flush = {(places & 1) != 0, (places & 2) != 0, (places & 4) != 0, (places & 8) != 0};
      if (path.products != Products::rounded && path.flush.products) continue;
      if (consider(path)) return true;
    }
  }
  return false;
}

class Inference {
 public:
  Inference(const std::vector<Evidence>& evidence, const Watchdog& watchdog)
      : evidence_(evidence), plans_(evidence.size()), watchdog_(watchdog) {}

  /// How a path's result is held against the black box's.
  enum class Test { survival, before_rounding, result };

  bool fits(const SumPath& path, std::optional<Design> design, Test test = Test::result) {
    if (++tried_ % 1024 == 0 && watchdog_) watchdog_();
    for (Index i : range(std::ssize(evidence_))) {
      const Evidence& each = evidence_[i];
      if (design && each.design != design) continue;
      const DatapathSum arithmetic(path, each.specimen.types);
      const LanePlan& plan = plan_for(i, path);
      const auto agrees = [&](const Experiment& experiment) {
        return passes(each.specimen, arithmetic, plan, experiment, test);
      };
      if (!std::ranges::all_of(each.experiments, agrees)) return false;
    }
    return true;
  }

  /// Goes on with `next` from each variant that fits the design.
  Consider stage(Design design, Consider next, Test test = Test::result) {
    return [this, design, test, next = std::move(next)](const SumPath& path) {
      return tried_ > most_variants || (fits(path, design, test) && next(path));
    };
  }

 private:
  static bool passes(const Specimen& specimen, const DatapathSum& arithmetic, const LanePlan& plan,
                     const Experiment& experiment, Test test) {
    if (test == Test::survival) return survives(specimen, arithmetic, plan, experiment);
    const double total = specimen.total(arithmetic, plan, experiment);
    if (test == Test::result)
      return is_same(specimen.output(arithmetic, total, experiment), experiment.result);
    return std::ranges::any_of(
        std::array{FloatRounding::up, FloatRounding::down}, [&](FloatRounding rounding) {
          SumPath path = arithmetic.path;
          path.output_rounding = rounding;
          return is_same(specimen.output({path, specimen.types}, total, experiment),
                         experiment.result);
        });
  }

  /// Whether the path keeps a triple's tiny term exactly if the black box has.
  static bool survives(const Specimen& specimen, const DatapathSum& arithmetic,
                       const LanePlan& plan, const Experiment& experiment) {
    const auto size = [](const std::optional<DatapathSum::Term>& term) {
      return term ? std::fabs(term->input * term->weight) : INFINITY;
    };
    const DatapathSum::Term tiny = **std::ranges::min_element(experiment.terms, {}, size);
    const double exact = tiny.input * tiny.weight;
    // Any arithmetic loses a 1 beside 2^60.
    const auto stand_in = [&](Index number) -> std::optional<DatapathSum::Term> {
      const std::optional<DatapathSum::Term>& term = experiment.terms[number];
      if (!term) return {};
      return DatapathSum::Term{
          size(term) == std::fabs(exact) ? 1 : std::copysign(0x1p60, term->input), 1};
    };
    return (arithmetic.sum(plan, stand_in, {}).value == 1) ==
           (specimen.output(arithmetic, exact, experiment) == experiment.result);
  }

  const LanePlan& plan_for(Index evidence, const SumPath& path) {
    const Structure structure{path.order, path.lanes, path.join,
                              path.products == Products::aligned ? path.block.size : 1};
    auto& kept = plans_[evidence];
    if (!kept || kept->first != structure)
      kept.emplace(structure, LanePlan(path, evidence_[evidence].specimen.sizes));
    return kept->second;
  }

  using Structure = std::tuple<std::array<SumPath::Axis, 4>, Index, SumPath::Join, Index>;

  const std::vector<Evidence>& evidence_;
  std::vector<std::optional<std::pair<Structure, LanePlan>>> plans_;
  const Watchdog& watchdog_;
  Index tried_ = 0;
};

}  // namespace

bool explains(const SumPath& path, const std::vector<Evidence>& evidence) {
  return Inference(evidence, {}).fits(path, {});
}

std::optional<SumPath> infer_path(const std::vector<Evidence>& evidence,
                                  std::optional<int> accumulator_exponent,
                                  const Watchdog& watchdog) {
  using Test = Inference::Test;
  const Specimen& specimen = evidence.front().specimen;
  Inference inference(evidence, watchdog);
  std::optional<SumPath> found;
  const Consider accept = [&](const SumPath& path) {
    if (inference.fits(path, {})) found = path;
    return found.has_value();
  };
  const auto any_bias = [&](Design design, const Consider& next) -> Consider {
    return [&, check = inference.stage(design, next)](const SumPath& path) {
      return specimen.has_bias() ? each_bias(path, check) : check(path);
    };
  };

  if (specimen.is_integer()) {
    const Consider by_order = inference.stage(
        Design::ramps, [&, next = any_bias(Design::walks, accept)](const SumPath& path) {
          return each_structure(path, specimen.sizes, next);
        });
    for (int bits = 48; bits >= 2 && !found; --bits)
      each_value({.integer_bits = bits}, &SumPath::overflow,
                 std::array{SumPath::Overflow::wrap, SumPath::Overflow::saturate}, by_order);
    return found;
  }

  // From the last stage to the first.
  const int exponent_bits =
      accumulator_exponent ? std::clamp(std::ilogb(*accumulator_exponent + 1.0) + 1, 2, 9) : 8;
  const Consider flushed = inference.stage(Design::underflows, accept);
  const Consider ranged = inference.stage(
      Design::overflows, [&](const SumPath& path) { return each_flush(path, flushed); });
  const Consider biased =
      any_bias(Design::biases, [&](const SumPath& path) { return each_range(path, ranged); });
  const Consider rounded =
      inference.stage(Design::roundings, inference.stage(Design::crowds, biased));
  const Consider summed = inference.stage(
      Design::roundings,
      [&](const SumPath& path) {
        return each_value(path, &SumPath::output_rounding, roundings, rounded);
      },
      Test::before_rounding);
  const Consider ordered = inference.stage(
      Design::triples,
      [&](const SumPath& path) { return each_arithmetic(path, exponent_bits, summed); },
      Test::survival);
  each_structure({.accumulator = fp32_format}, specimen.sizes, ordered);
  return found;
}

}  // namespace tosaref
