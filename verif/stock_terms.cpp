#include "verif/stock_terms.h"

#include <cmath>

#include "ops/decode.h"
#include "quant/number_format.h"

namespace tosaref {
namespace {

/// Without what a descriptor cannot say, and without the last digits of what it says in decimal.
Accuracy as_described(Accuracy accuracy) {
  if (accuracy.mode == Accuracy::exact) return {};
  accuracy.draft_slack = Accuracy::no_slack;
  accuracy.is_conversion = false;
  accuracy.variance_error_bound = static_cast<float>(accuracy.variance_error_bound);
  accuracy.max_compare = static_cast<float>(accuracy.max_compare);
  return accuracy;
}

/// Arm's generator counts only a bias that is not 0, and does not round half of the accumulator's
/// spare bits.
Index arms_ksb(const LoneOperator& lone, const Accuracy& usual) {
  if (!lone.has_attribute("acc_type"))
    return usual.ksb - (lone.definition().takes(Role::bias) ? 1 : 0);
  const int spare_bits = format_of(lone.attributes.acc_type).fraction_bits -
                         format_of(lone.outputs[0].type.dtype).fraction_bits;
  const auto length = static_cast<double>(lone.ask(dot_product_length));
  return static_cast<Index>(std::ceil(length / std::sqrt(std::ldexp(1.0, spare_bits))));
}

/// What Arm's generator or ours, in any release, writes for the operator. None has the draft's
/// slack yet.
std::vector<Accuracy> stock_entries(const LoneOperator& lone, const Accuracy& usual) {
  std::vector entries{usual};
  if (usual.mode == Accuracy::dot_product) {
    entries.push_back({Accuracy::fp_special});
    const Index without_bias = arms_ksb(lone, usual);
    for (const Index ksb :
         {usual.ksb, without_bias, without_bias + (lone.definition().takes(Role::bias) ? 1 : 0)}) {
      entries.emplace_back(usual).set_ksb(ksb);
      // Earlier releases asked for only one operand to be narrow.
      if (std::ranges::any_of(lone.inputs,
                              [](const Tensor& each) { return bit_width(each.type.dtype) <= 8; }))
        entries.emplace_back(Accuracy(entries.back())).draft_slack = Accuracy::narrow_inputs;
    }
  }
  if (usual.mode == Accuracy::ulps && lone.is(Operation::cast))
    entries.push_back({.mode = Accuracy::ulps, .ulp = 0.5, .ulp_lower = 1});
  if (lone.definition().gives(Role::scale) && usual.mode == Accuracy::ulps)
    entries.push_back({.mode = Accuracy::ulps, .ulp = 1});
  if (lone.is(Family::resampling) && is_block_scaled(lone.dtype())) entries.emplace_back();
  return entries;
}

}  // namespace

std::optional<StockTerms> stock_terms(LoneOperator lone, const TestMeta& meta,
                                      const std::string& output) {
  const auto listed = meta.compliance.find(output);
  if (listed == meta.compliance.end()) return StockTerms{};
  const Accuracy& entry = listed->second.accuracy;
  const bool is_from_arm = !meta.data_gen.empty();
  lone.options.has_draft_tolerances = false;
  Accuracy usual = lone.accuracy();
  usual.data_set = entry.data_set;
  // Arm's generator gives RESIZE the end of its data's range, and JSON has no infinity.
  if (is_from_arm || entry.max == std::numeric_limits<double>::max()) usual.max = entry.max;

  for (const bool is_draft : {false, true}) {
    for (Accuracy stock : stock_entries(lone, usual)) {
      if (is_draft) stock.add_draft_slack();
      if (as_described(stock) != as_described(entry)) continue;
      // Arm's has the draft's limits in either version, but asks for a product's bounds only
      // in 1.1.
      const bool tells_version = !is_from_arm || usual.draft_slack == Accuracy::any_order;
      return StockTerms{entry.data_set, is_draft && tells_version};
    }
  }
  return std::nullopt;
}

}  // namespace tosaref
