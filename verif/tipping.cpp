#include "verif/tipping.h"

#include <algorithm>
#include <cmath>

#include "quant/number_format.h"
#include "verif/requirement.h"

namespace tosaref {
namespace {

struct Extremes {
  Tensor lowest;
  Tensor highest;
};

/// For an operator whose result rises with its one input.
Extremes extremes_of_rounding(const LoneOperator& lone, const Allowance& allowance) {
  const Tensor& input = lone.inputs.front();
  const NumberFormat format = format_of(input.type.dtype);
  const auto moved = [&](double direction) {
    LoneOperator other = lone;
    static_cast<Tensor&>(other.inputs.front()) = Tensor::allocate(input.type);
    fill_with(other.inputs.front(), [&](Index i) {
      const double value = number_at(input, i);
      return std::isfinite(value)
                 ? std::clamp(value + direction * allowance.limit(i), format.lowest, format.highest)
                 : value;
    });
    return other.run().front();
  };
  return {moved(-1), moved(1)};
}

Extremes extremes_of_comparison(const LoneOperator& lone,
                                const std::vector<Allowance>& allowances) {
  const Tensor usual = lone.run().front();
  const Extremes extremes{usual, usual.copy()};
  for (Index i : range(usual.type.shape.count())) {
    const Index a = broadcast_offset(usual.type.shape, i, lone.inputs[0].type.shape);
    const Index b = broadcast_offset(usual.type.shape, i, lone.inputs[1].type.shape);
    const double distance = std::fabs(number_at(lone.inputs[0], a) - number_at(lone.inputs[1], b));
    if (!(distance < allowances[0].limit(a) + allowances[1].limit(b))) continue;
    store_number(extremes.lowest, i, 0);
    store_number(extremes.highest, i, 1);
  }
  return extremes;
}

Tipped tip_index(const LoneOperator& lone, const Leeway& leeway, Index way) {
  const Allowance& allowance = leeway.allowances.front();
  const Tensor& input = lone.inputs.front();
  const Index length = input.type.shape[lone.attributes.axis];
  const Index stride = input.type.shape.count(lone.attributes.axis + 1, input.type.shape.rank());
  Tipped tipped{lone.run().front(), 1};
  for (Index line : range(tipped.result.type.shape.count())) {
    const auto offset_of = [&](Index i) {
      return (line / stride * length + i) * stride + line % stride;
    };
    if (!leeway.can_move[line]) continue;
    const auto winner = static_cast<Index>(number_at(tipped.result, line));
    std::vector<Index> candidates;
    for (Index i : range(length)) {
      const double distance =
          std::fabs(number_at(input, offset_of(i)) - number_at(input, offset_of(winner)));
      if (i == winner ||
          distance < allowance.limit(offset_of(i)) + allowance.limit(offset_of(winner)))
        candidates.push_back(i);
    }
    // The first and the last come first, as they do for other operators.
    if (candidates.size() > 2) std::swap(candidates[1], candidates.back());
    store_number(tipped.result, line, static_cast<double>(candidates[way % candidates.size()]));
    tipped.ways = std::max<Index>(tipped.ways, std::ssize(candidates));
  }
  return tipped;
}

Extremes extremes_of(const LoneOperator& lone, const std::vector<Allowance>& allowances) {
  if (lone.is(Operation::rescale)) {
    const auto [lowest, highest] = lone.run_precisely();
    return {lowest.front(), highest.front()};
  }
  return lone.inputs.size() == 1 ? extremes_of_rounding(lone, allowances.front())
                                 : extremes_of_comparison(lone, allowances);
}

}  // namespace

bool can_tip(const Operator& definition, DType result) {
  if (!definition.is(Family::elementwise) && !definition.is(Family::reduction)) return false;
  return definition.is(Operation::round_to_integer) || !is_floating_point(result);
}

Tipped tip(const LoneOperator& lone, const Leeway& leeway, Index way, Random& random) {
  if (lone.definition().gives(Role::index)) return tip_index(lone, leeway, way);
  const auto [lowest, highest] = extremes_of(lone, leeway.allowances);
  Tipped tipped{lone.run().front(), 1};
  for (Index i : range(lowest.type.shape.count())) {
    const bool can_move = lone.is(Operation::rescale) || leeway.can_move[i];
    if (!can_move || error_of(number_at(lowest, i), number_at(highest, i)) == 0) continue;
    tipped.ways = 2;
    store_number(tipped.result, i,
                 number_at(way == 1 || (way > 1 && random.one_in(2)) ? highest : lowest, i));
  }
  return tipped;
}

}  // namespace tosaref
