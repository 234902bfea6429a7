#include "conformance/catalogue/latitude.h"

#include <algorithm>
#include <cmath>

#include "quant/flushing.h"
#include "quant/number_format.h"
#include "verif/tipping.h"

namespace tosaref {
namespace {

template <class Predicate>
bool has_float(const Tensor& tensor, Predicate predicate) {
  return is_floating_point(tensor.type.dtype) && std::ranges::any_of(numbers_of(tensor), predicate);
}

bool has_zero(const Tensor& tensor) {
  return has_float(tensor, [](double value) { return value == 0; });
}

/// No few steps from such values overflow or underflow, whatever their order.
bool is_moderate(const Tensor& tensor) {
  const double most = std::sqrt(format_of(tensor.type.dtype).highest);
  return !has_flushable_subnormal(tensor) &&
         !has_float(tensor, [&](double value) { return !(std::fabs(value) <= most); });
}

bool is_same_in_value(const Tensor& a, const Tensor& b) {
  return std::ranges::equal(numbers_of(a), numbers_of(b), [](double x, double y) {
    return x == y || (std::isnan(x) && std::isnan(y));
  });
}

/// Empty if they break a rule.
template <class Change>
std::vector<Tensor> results_with(Sketch sketch, const std::vector<Latitude>& inputs, Latitude least,
                                 Change change) {
  for (Index i : range(std::ssize(inputs))) {
    if (inputs[i] < least) continue;
    const Tensor before = sketch.inputs[i];
    sketch.inputs[i].data = before.copy().data;
    fill_with(sketch.inputs[i], [&](Index at) { return change(number_at(before, at)); });
  }
  std::vector<Tensor> results;
  attempt([&] { results = sketch.run(); });
  return results;
}

/// Whether the results move little as the rounded inputs do. Those have an error in proportion to
/// their largest element, as after a sum.
bool is_well_conditioned(const Sketch& sketch, const std::vector<Latitude>& inputs,
                         const std::vector<Tensor>& results) {
  const auto largest = [](const Tensor& tensor) {
    double most = 0;
    for (const double value : numbers_of(tensor)) most = std::max(most, std::fabs(value));
    return most;
  };
  double step = 0;
  for (Index i : range(std::ssize(inputs))) {
    if (inputs[i] == Latitude::rounding) step = std::max(step, largest(sketch.inputs[i]) / 64);
  }
  return std::ranges::all_of(std::array{step, -step}, [&](double offset) {
    const std::vector<Tensor> moved = results_with(sketch, inputs, Latitude::rounding,
                                                   [&](double value) { return value + offset; });
    return std::ranges::equal(moved, results, [&](const Tensor& a, const Tensor& b) {
      return std::ranges::equal(
          numbers_of(a), numbers_of(b),
          [most = largest(b) / 2](double x, double y) { return std::fabs(x - y) <= most; });
    });
  });
}

}  // namespace

std::optional<Latitude> latitude_of(const Sketch& sketch, const std::vector<Latitude>& inputs,
                                    const std::vector<Tensor>& results) {
  const Latitude given = std::ranges::max(inputs);
  if (given == Latitude::wide) return std::nullopt;
  if (sketch.is(Family::movement) || sketch.is(Family::indexed) || sketch.is(Operation::copy) ||
      (sketch.definition().takes(Role::condition) && !sketch.is(Family::control)))
    return given;

  const DType dtype = results.front().type.dtype;
  const bool is_exact =
      sketch.accuracy().mode == Accuracy::exact &&
      (!sketch.is(Family::control) || !is_floating_point(results.back().type.dtype));
  const bool are_moderate =
      std::ranges::all_of(sketch.inputs, is_moderate) && std::ranges::all_of(results, is_moderate);
  // Whether a sum overflows on the way depends on its order.
  if (!is_exact && !sketch.is(Family::elementwise) && !are_moderate) return std::nullopt;
  if (given == Latitude::zero_signs) {
    const auto other_zero = [](double value) { return value == 0 ? -value : value; };
    const std::vector<Tensor> others = results_with(sketch, inputs, given, other_zero);
    const auto is_same = [&](const Tensor& a, const Tensor& b) {
      return is_exact && !sketch.definition().has_special_value_table
                 ? is_same_in_value(a, b)
                 : std::ranges::equal(a.data.bytes(), b.data.bytes());
    };
    if (!std::ranges::equal(others, results, is_same)) return std::nullopt;
  }
  if (given == Latitude::rounding && (!are_moderate || can_tip(sketch.definition(), dtype) ||
                                      !is_well_conditioned(sketch, inputs, results)))
    return std::nullopt;

  if (given == Latitude::rounding || !is_exact)
    return are_moderate && is_floating_point(results.back().type.dtype) ? Latitude::rounding
                                                                        : Latitude::wide;
  if (std::ranges::any_of(sketch.inputs, has_flushable_subnormal)) return Latitude::wide;
  return std::ranges::any_of(results, has_zero) ? Latitude::zero_signs : Latitude::none;
}

}  // namespace tosaref
