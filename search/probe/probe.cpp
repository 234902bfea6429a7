#include "search/probe/probe.h"

#include <cmath>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "ops/decode.h"
#include "quant/float_environment.h"
#include "quant/number_format.h"
#include "search/probe/inference.h"
#include "verif/judgement.h"

namespace tosaref {
namespace {

/// If fresh experiments refute a path, they join the evidence, and the search starts again.
constexpr Index most_rounds = 4;
/// A specimen of this variant has about 2,000 terms.
constexpr Index long_variant = 30;

class RowProbe {
 public:
  RowProbe(const BlackBox& box, Op op, const TypeRow& row, std::uint64_t seed,
           const Watchdog& watchdog)
      : box_(box), result_{op, &row}, random_(seed, row_name(op, row)), watchdog_(watchdog) {}

  ProbedRow run(const std::vector<SumPath>& suspects) {
    if (!gather(0, {}) || !run_ordinary_shapes()) return result_;
    if (is_as_usual()) {
      result_.outcome = ProbedRow::as_usual;
      count_as_checked(evidence_);
      return result_;
    }
    const SumTypes types = evidence_.front().specimen.types;
    result_.sums.rows = {{result_.op}, {types.input}, {}, {types.accumulator}, {types.output}};
    if (types.weight != DType::Unknown) result_.sums.rows.weight = {types.weight};

    for (Index round = 1; round <= most_rounds; ++round) {
      const std::optional<SumPath> path = best_path(suspects);
      if (!path) break;
      const Index known = std::ssize(evidence_);
      if (!gather(round + (needs_longer_sums(*path) ? long_variant : 0), widths_of(*path)))
        return result_;
      const std::vector<Evidence> fresh(evidence_.begin() + known, evidence_.end());
      if (!explains(*path, fresh)) continue;
      count_as_checked(fresh);
      result_.outcome = check_on_ordinary_shapes(*path);
      return result_;
    }
    result_.outcome = ProbedRow::none_fits;
    return result_;
  }

 private:
  static Tensor own_output(const TestCase& test, std::shared_ptr<const Datapath> datapath = {}) {
    return Session(Model(test.graph, {.datapath = std::move(datapath)})).run(test.inputs).front();
  }

  /// Whether tosaref without a datapath gives every result so far.
  [[nodiscard]] bool is_as_usual() const {
    const auto is_repeated = [](const Evidence& each) {
      std::vector<Experiment> ours = each.experiments;
      each.specimen.run([](const TestCase& test) { return own_output(test); }, ours);
      return std::ranges::equal(ours, each.experiments, is_same, &Experiment::result,
                                &Experiment::result);
    };
    return !has_only_nans_of_ones() && gives_answers({}) &&
           std::ranges::all_of(evidence_, is_repeated);
  }

  void count_as_checked(const std::vector<Evidence>& evidence) {
    for (const Evidence& each : evidence) result_.checked += std::ssize(each.experiments);
  }

  /// While no lane gets a second block, any greater number of lanes looks the same.
  [[nodiscard]] bool needs_longer_sums(const SumPath& path) const {
    return path.products == SumPath::Products::aligned &&
           (path.lanes == SumPath::lane_for_each_term ||
            2 * path.lanes * path.block.size > evidence_.front().specimen.length());
  }

  static std::vector<int> widths_of(const SumPath& path) {
    if (!path.accumulator) return {};
    return {path.accumulator->fraction_bits, path.products == SumPath::Products::aligned
                                                 ? path.block.fraction_bits
                                                 : path.accumulator->fraction_bits};
  }

  [[nodiscard]] std::optional<SumPath> best_path(const std::vector<SumPath>& suspects) const {
    for (const SumPath& each : suspects) {
      if ((each.integer_bits > 0) == evidence_.front().specimen.is_integer() &&
          explains(each, evidence_))
        return each;
    }
    return infer_path(evidence_, accumulator_exponent_, watchdog_);
  }

  bool gather(Index variant, const std::vector<int>& suspected_widths) {
    const Specimen specimen(result_.op, *result_.row, variant);
    Designer designer(specimen, random_);
    if (!designer.find_range(box_)) return false;
    accumulator_exponent_ = designer.accumulator_exponent;
    designer.suspected_widths = suspected_widths;
    using enum Design;
    using Amounts = std::vector<std::pair<Design, Index>>;
    const Amounts amounts = specimen.is_integer()
                                ? Amounts{{ramps, 128}, {walks, 128}}
                                : Amounts{{triples, 512},   {roundings, 512},
                                          {crowds, 1024},   {biases, specimen.has_bias() ? 256 : 0},
                                          {overflows, 256}, {underflows, 512}};
    for (const auto& [design, count] : amounts) {
      evidence_.push_back({specimen, design, designer.make(design, count)});
      if (watchdog_) watchdog_();
      if (!specimen.run(box_, evidence_.back().experiments)) return false;
    }
    return true;
  }

  [[nodiscard]] bool has_only_nans_of_ones() const {
    Index nans = 0;
    Index of_ones = 0;
    for (const Evidence& each : evidence_) {
      for (const Experiment& experiment : each.experiments) {
        nans += std::isnan(experiment.result) ? 1 : 0;
        of_ones += std::isnan(experiment.result) && experiment.is_nan_of_ones ? 1 : 0;
      }
    }
    // fp8e4m3 has no other.
    return nans > 0 && of_ones == nans && evidence_.front().specimen.types.output != DType::Fp8E4M3;
  }

  /// Random tests of the catalogue's, with strides and padding. A NaN among the weights shows
  /// whether the padding is multiplied.
  bool run_ordinary_shapes() {
    for (Index trial : range(3)) {
      Sketch sketch = draw(result_.op, *result_.row,
                           {.rank = 3,
                            .smallest = 3,
                            .largest = 9,
                            .least_outputs = 500,
                            .has_many_channels = trial == 0},
                           random_);
      fill(sketch, Pattern::random, random_);
      keep_predictable(sketch);
      if (trial == 2) show_padding(sketch);
      const TestCase test = sketch.device_test();
      const std::optional<Tensor> output = box_(test);
      if (!output) return false;
      answers_.emplace_back(test, *output);
      result_.checked += output->type.shape.count();
    }
    return true;
  }

  [[nodiscard]] bool gives_answers(const std::shared_ptr<const Datapath>& datapath) const {
    return std::ranges::all_of(answers_, [&](const auto& answer) {
      return compare_bits(answer.second, own_output(answer.first, datapath)).passes();
    });
  }

  ProbedRow::Outcome check_on_ordinary_shapes(SumPath path) {
    path.has_nan_of_ones = has_only_nans_of_ones();
    for (const bool is_changed : {false, true}) {
      path.multiplies_padding = path.multiplies_padding != is_changed;
      result_.sums.path = path;
      if (gives_answers(std::make_shared<const Datapath>(Datapath{.sums = {result_.sums}})))
        return ProbedRow::fits;
    }
    return ProbedRow::none_fits;
  }

  static void show_padding(Sketch& sketch) {
    const Sketch::Slot* weights = sketch.find(Role::weight);
    if (weights == nullptr || !sketch.definition().has_window() ||
        !is_floating_point(sketch.dtype()))
      return;
    Shape padding = sketch.ask(window_of).padding();
    // The first tap of the first output then lies in the padding, and the sizes still divide.
    padding.front() += sketch.attributes.stride.front();
    sketch.set_padding(padding);
    sketch.fit_outputs();
    store_number(*weights, 0, NAN);
  }

  const BlackBox& box_;
  ProbedRow result_;
  Random random_;
  const Watchdog& watchdog_;
  std::vector<Evidence> evidence_;
  std::vector<std::pair<TestCase, Tensor>> answers_;
  std::optional<int> accumulator_exponent_;
};

ProbedRow probe_flush(const BlackBox& box, Op multiplication, const TypeRow& row) {
  const NumberFormat format = format_of(row.types.front());
  Sketch sketch(multiplication, row);
  Sketch::set(sketch.inputs[0], {2}, {format.normal_min / 2, format.normal_min});
  Sketch::set(sketch.inputs[1], {2}, {4, 0.5});
  Sketch::set(sketch[Role::shift], {1}, {0});
  sketch.fit_outputs();
  const std::optional<Tensor> output = box(sketch.device_test());
  if (!output) return {multiplication, &row};
  const SumPath::Flush flush{.inputs = number_at(*output, 0) == 0,
                             .output = number_at(*output, 1) == 0};
  const std::vector types{sketch.dtype()};
  return {multiplication,
          &row,
          flush == SumPath::Flush{} ? ProbedRow::as_usual : ProbedRow::fits,
          {{.input = types, .output = types}, {.flush = flush}},
          2};
}

void add_entry(Datapath& datapath, const Datapath::Sums& sums) {
  for (Datapath::Sums& earlier : datapath.sums) {
    RowFilter rows = sums.rows;
    rows.operators = earlier.rows.operators;
    if (earlier.path == sums.path && earlier.rows == rows)
      return earlier.rows.operators.push_back(sums.rows.operators.front());
  }
  datapath.sums.push_back(sums);
}

}  // namespace

ProbedRow probe_row(const BlackBox& box, Op op, const TypeRow& row,
                    const std::vector<SumPath>& suspects, std::uint64_t seed,
                    const Watchdog& watchdog) {
  const DefaultFloatEnvironment rounding;
  return RowProbe(box, op, row, seed, watchdog).run(suspects);
}

Datapath probe(const BlackBox& box, const ProbeOptions& options) {
  Datapath datapath;
  std::vector<std::pair<Op, const TypeRow*>> rows;
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    const bool multiplies =
        definition.is(Family::elementwise) && definition.is(Operation::multiply);
    if (!options.selection.allows_operator(to_string(op)) ||
        !(multiplies || has_dot_products(definition)))
      continue;
    for (const TypeRow& row : definition.rows) {
      const DType dtype = row.types.front();
      // The draft's hundreds of mixed rows would take hours.
      if (!options.selection.allows(row.needs) || row.versions.is_removed() ||
          has_scales(op, row) || dtype == DType::Int64 ||
          (row.is_from_sets && row.types[1] != dtype) ||
          !options.selection.allows_name(row_name(op, row)))
        continue;
      if (!multiplies || format_of(dtype).may_flush) rows.emplace_back(op, &row);
    }
  }
  // A product shows the most, and a pool the least, so the pool can start from what they show.
  std::ranges::stable_partition(
      rows, [](const auto& each) { return find_operator(each.first)->is(Family::product); });
  std::vector<SumPath> suspects;
  for (const auto& [op, row] : rows) {
    const bool has_sums = has_dot_products(*find_operator(op));
    const ProbedRow probed =
        has_sums ? probe_row(box, op, *row, suspects, options.seed, options.watchdog)
                 : probe_flush(box, op, *row);
    if (options.on_row) options.on_row(probed, std::ssize(rows));
    if (probed.outcome != ProbedRow::fits) continue;
    if (!has_sums) {
      datapath.elementwise.push_back({probed.sums.rows, probed.sums.path.flush});
      continue;
    }
    add_entry(datapath, probed.sums);
    if (std::ranges::count(suspects, probed.sums.path) == 0) suspects.push_back(probed.sums.path);
  }
  return datapath;
}

}  // namespace tosaref
