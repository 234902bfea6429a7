#include "conformance/runner/test_judge.h"

#include <algorithm>

#include "conformance/data/dot_product.h"
#include "core/planes.h"
#include "core/text.h"

namespace tosaref {
namespace {

constexpr Rule compliance_fits{Verdict::not_run, "compliance.type",
                               "the type of the graph's output"};

/// The position of the output that holds the scales of another, or -1.
Index scales_among(const std::vector<std::string>& names, const std::vector<Tensor>& results,
                   Index values, const Compliance& entry) {
  const Index found = std::ranges::find(names, entry.scale_tensor_name) - names.begin();
  if (entry.scale_tensor_name.empty() || found == std::ssize(names)) return -1;
  const TensorType& type = results[values].type;
  const bool fits = results[found].type == scale_plane(type) &&
                    block_scaled_type(type.dtype) != DType::Unknown &&
                    type.shape.count() == results[found].type.shape.count() * block_size;
  return fits ? found : -1;
}

}  // namespace

TestJudge::TestJudge(const StoredTest& test, const Trial& trial, bool is_bit_exact)
    : test_(test),
      trial_(trial),
      is_bit_exact_(is_bit_exact),
      judge_(trial),
      stored_(ours().size()) {
  for (Index i : range(std::ssize(test.files.descriptor.ofm_name))) {
    const TensorType& type = ours()[i].type;
    // A stored result is not the datapath's.
    if (!trial.options.datapath) stored_[i] = test.stored_result(i, type).value_or(Tensor{});
    const auto entry = test.meta.compliance.find(name_of(i));
    if (!is_bit_exact && entry != test.meta.compliance.end() &&
        entry->second.dtype != value_type(type.dtype))
      fail(compliance_fits, "{} for {}, which is {}", entry->second.dtype, quote(name_of(i)), type);
  }
}

const std::string& TestJudge::name_of(Index result) const {
  const Descriptor& lists = test_.files.descriptor;
  const Index outputs = std::ssize(lists.ofm_name);
  return result < outputs ? lists.ofm_name[result] : lists.variable_name[result - outputs];
}

std::vector<Tensor> TestJudge::stored_or_ours() const {
  std::vector<Tensor> results = ours();
  for (Index i : range(std::ssize(stored_))) {
    if (!stored_[i].data.empty()) results[i] = stored_[i];
  }
  return results;
}

bool TestJudge::accepts_stored() {
  for (Index i : range(std::ssize(stored_))) {
    if (!stored_[i].data.empty() && !judge_.judge(stored_or_ours(), i).passes()) return false;
  }
  return true;
}

void TestJudge::judge(const std::vector<Tensor>& results, TestResult& verdict) {
  for (Index i : range(std::ssize(results))) {
    const auto [judgement, criterion, against] = judge_one(results, i);
    verdict.criterion = std::max(verdict.criterion, criterion);
    const auto entry = test_.meta.compliance.find(name_of(i));
    if (!is_bit_exact_ && entry != test_.meta.compliance.end() &&
        entry->second.accuracy.mode == Accuracy::dot_product &&
        results[i].type.shape.count() >= min_dot_products)
      verdict.margin = {entry->second.accuracy.data_set, judgement.used};
    if (judgement.passes()) continue;
    verdict.status = TestResult::failed;
    verdict.cause = TestResult::wrong_result;
    verdict.message +=
        fmt::format("{} against {}: {}", quote(name_of(i)), against, to_string(judgement));
    if (!verdict.plot.empty()) continue;
    for (const Judgement::Element& each : judgement.profile)
      verdict.plot.push_back({each.offset, each.error, each.bound, each.passes});
  }
}

TestJudge::Finding TestJudge::judge_one(const std::vector<Tensor>& results, Index result) {
  const Tensor& found = results[result];
  const Tensor& stored = stored_[result];
  const bool has_stored = !stored.data.empty();
  if (is_bit_exact_) {
    return {compare_bits(found, has_stored ? stored : ours()[result]), TestResult::bits,
            has_stored                ? "the stored result"
            : trial_.options.datapath ? "the datapath's result"
                                      : "tosaref's result"};
  }

  const LoneOperator* sole = judge_.sole_operator(result);
  const auto entry = test_.meta.compliance.find(name_of(result));
  const bool has_entry =
      entry != test_.meta.compliance.end() && result < std::ssize(test_.files.descriptor.ofm_name);
  std::optional<StockTerms> terms = StockTerms{};
  if (has_entry && sole != nullptr) {
    terms = stock_terms(*sole, test_.meta, name_of(result));
  } else if (has_entry &&
             (entry->second.accuracy.mode != Accuracy::exact || judge_.is_estimated(result))) {
    terms.reset();
  }
  const auto judged = [&](const std::vector<Tensor>& tensors) -> Finding {
    if (!terms) return judge_by_descriptor(tensors, result, entry->second);
    const bool is_estimated = judge_.is_estimated(result);
    return {judge_.judge(tensors, result, *terms),
            is_estimated ? TestResult::estimate : TestResult::specification,
            is_estimated ? "the precise run, by tosaref's own criterion" : "the precise run"};
  };
  Finding finding = judged(results);
  if (!has_stored || (has_entry && entry->second.accuracy.mode != Accuracy::exact)) return finding;

  // A stored result that is legal is only one of those that are. Any other is the user's own
  // demand.
  if (judged(stored_or_ours()).judgement.passes() || (has_entry && !finding.judgement.passes()))
    return finding;
  return {tosaref::judge(found, stored, {}, {}), TestResult::descriptor, "the stored result"};
}

TestJudge::Finding TestJudge::judge_by_descriptor(const std::vector<Tensor>& results, Index result,
                                                  const Compliance& entry) {
  if (!precise_) {
    Options options = trial_.options;
    options.precise = true;
    const Model model(trial_.graph, options);
    precise_ = session_for(trial_, model).run_with_bounds(trial_.inputs);
  }
  const Index scales = scales_among(test_.files.descriptor.ofm_name, results, result, entry);
  const auto whole = [&](const std::vector<Tensor>& all) {
    return scales < 0 ? all[result] : join_planes({all[result], all[scales]});
  };
  Judgement judgement = tosaref::judge(whole(results), whole(precise_->outputs),
                                       precise_->bounds[result], entry.accuracy);

  const LoneOperator* sole = judge_.sole_operator(result);
  if (judgement.passes() && sole != nullptr && sole->definition().has_special_value_table &&
      is_floating_point(sole->dtype()))
    return {judge_special_values(sole->inputs.front(), results[result], ours()[result]),
            TestResult::descriptor, "the specification's table"};
  return {std::move(judgement), TestResult::descriptor, "the precise run"};
}

}  // namespace tosaref
