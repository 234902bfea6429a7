#include "verif/requirement.h"

#include <cmath>
#include <set>

#include "core/planes.h"
#include "quant/flushing.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

using Tensors = std::vector<Tensor>;

/// MIN_DOT_PRODUCTS: the limits on a whole tensor's errors are meant for at least so many sums.
constexpr Index least_sums = 1000;

Judgement judge_inexact(const LoneOperator& lone, Accuracy accuracy, const Tensors& results,
                        const Tensors& ours, Index output) {
  accuracy.follows_specification = true;
  const Session::Reference precise = lone.run_precisely();
  const auto judged = [&](const Tensors& tensors) {
    // Values may be right under the device's scales, and wrong under ours.
    if (output == 0 && lone.definition().gives(Role::scale) && !tensors[1].data.empty())
      return judge(join_planes({tensors[0], tensors[1]}),
                   join_planes({precise.outputs[0], precise.outputs[1]}), {}, accuracy);
    return judge(tensors[output], precise.outputs[output], precise.bounds[output], accuracy);
  };
  Judgement judgement = judged(results);

  // The statistical limits of a dot product, and the limit of REDUCE_PRODUCT, assume moderate
  // random data. On other data the pseudocode itself can miss them, so there they are dropped or
  // widened.
  if (!judgement.statistics.empty() &&
      (judgement.type.shape.count() < least_sums || !judged(ours).passes()))
    judgement.statistics.clear();
  if (!judgement.passes() && accuracy.draft_slack == Accuracy::any_order &&
      !judged(ours).passes()) {
    accuracy.add_draft_slack();
    return judged(results);
  }
  return judgement;
}

Judgement judge_as_given(const LoneOperator& lone, const Tensors& results, const Tensors& ours,
                         Index output, Index data_set) {
  Accuracy accuracy = lone.accuracy();
  accuracy.data_set = data_set;
  Judgement judgement = accuracy.mode == Accuracy::exact
                            ? judge(results[output], ours[output], {}, {})
                            : judge_inexact(lone, accuracy, results, ours, output);
  if (!judgement.passes() || !lone.definition().has_special_value_table ||
      !is_floating_point(lone.dtype()))
    return judgement;
  return judge_special_values(lone.inputs.front(), results[output], ours[output]);
}

/// Where a flushed input breaks a REQUIRE, as in a POW of 0, those elements may be anything. This
/// gives them our values.
Tensor excused(const LoneOperator& lone, const Tensor& result, const Tensor& ours) {
  Tensor copy = result.copy();
  for (const Tensor& input : lone.inputs) {
    const Tensor zeroed = flushed(input);
    for (Index i : range(copy.type.shape.count())) {
      const Index source = broadcast_offset(copy.type.shape, i, input.type.shape);
      const bool is_flushed = number_at(zeroed, source) != number_at(input, source);
      const Index base = broadcast_offset(copy.type.shape, i, lone.inputs.front().type.shape);
      if (is_flushed &&
          std::fabs(number_at(lone.inputs.front(), base)) < format_of(lone.dtype()).normal_min)
        store_number(copy, i, number_at(ours, i));
    }
  }
  return copy;
}

}  // namespace

Index broadcast_offset(const Shape& output, Index offset, const Shape& input) {
  if (input == output) return offset;
  Shape index = output.index_of(offset);
  for (Index axis : range(input.rank())) index[axis] %= input[axis];
  return input.offset_of(index);
}

Judgement judge_operator(LoneOperator lone, const Tensors& results, const Tensors& ours,
                         Index output, const StockTerms& terms) {
  lone.options.has_draft_tolerances |= terms.has_draft_tolerances;
  Judgement judgement = judge_as_given(lone, results, ours, output, terms.data_set);
  if (judgement.passes()) return judgement;

  std::set<DType> flushable;
  for (const Tensor& input : lone.inputs) {
    if (has_flushable_subnormal(input)) flushable.insert(input.type.dtype);
  }
  // Each bit of `choice` says whether the device flushes one of those types.
  for (Index choice : range(1, Index{1} << flushable.size())) {
    LoneOperator other = lone;
    for (Tensor& input : other.inputs) {
      const auto type = flushable.find(input.type.dtype);
      if (type != flushable.end() && (choice >> std::distance(flushable.begin(), type)) % 2 == 1)
        input = flushed(input);
    }
    Tensors others;
    Judgement second = runs_validly([&] { others = other.run(); })
                           ? judge_as_given(other, results, others, output, terms.data_set)
                           : judge_as_given(lone, {excused(lone, results[output], ours[output])},
                                            ours, output, terms.data_set);
    if (second.passes()) return second;
  }
  return judgement;
}

}  // namespace tosaref
