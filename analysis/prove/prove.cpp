#include "analysis/prove/prove.h"

#include "analysis/prove/search.h"
#include "core/stopwatch.h"
#include "ops/decode.h"
#include "quant/float_environment.h"
#include "reference_model/check/check.h"

namespace tosaref {
namespace {

constexpr Rule range_fits{Verdict::not_run, "prove.range",
                          "for an input of the graph, a least and a most value of its type"};
constexpr Rule shapes_are_static{Verdict::not_run, "prove.static_shapes",
                                 "a size for every axis, since a proof holds for one shape: see "
                                 "--dynamic_size, or `tosaref infer-shapes`"};

/// The most inputs that are tried one by one.
constexpr double most_enumerated = 1 << 24;

Interval range_for(const Value& input, Interval given) {
  const DType dtype = input.type.dtype;
  const Interval whole = whole_range(dtype);
  const auto refuse = [&](std::string_view why) {
    fail(range_fits, "{} for {}, which is {}: {}", to_string(given), quote(input.name), dtype, why);
  };
  if (!(given.least <= given.most)) refuse("it is empty");
  if (is_block_scaled(dtype)) refuse("a block-scaled input takes no range");
  if (!whole.covers(given)) refuse("the type holds only " + to_string(whole));
  if (is_floating_point(dtype)) {
    const Tensor ends = tensor_of({dtype, {2}}, {given.least, given.most});
    return {number_at(ends, 0), number_at(ends, 1)};
  }
  if (given.least != std::rint(given.least) || given.most != std::rint(given.most))
    refuse("an end is no integer");
  // A larger end may have been rounded on its way here.
  const auto is_rounded = [](double end) { return std::fabs(end) >= 0x1p53; };
  if (is_rounded(given.least) || is_rounded(given.most)) refuse("an end is 2^53 or more in size");
  return given;
}

std::vector<Interval> input_ranges(const Region& main,
                                   const std::map<std::string, Interval>& given) {
  const std::vector<const Value*> inputs = values_of(main, main.inputs);
  for (const auto& [name, interval] : given) {
    if (std::ranges::count(inputs, name, &Value::name) == 0)
      fail(range_fits, "{} is no input; they are {}", quote(name), quote_list(names_of(inputs)));
  }
  std::vector<Interval> ranges;
  for (const Value* input : inputs) {
    if (input->is_dynamic())
      fail(shapes_are_static, "{} is {}", quote(input->name), declaration_text(*input));
    const auto found = given.find(input->name);
    ranges.push_back(found == given.end() ? whole_range(input->type.dtype)
                                          : range_for(*input, found->second));
  }
  return ranges;
}

/// `value_for` gives a variable's first value, or an empty tensor to leave it.
void set_initial_values(Graph& graph, const std::function<Tensor(const Value&)>& value_for) {
  for (Region& region : graph.regions) {
    for (Value& value : region.values) {
      const Tensor initial = value.is_variable ? value_for(value) : Tensor{};
      if (initial.data.empty()) continue;
      value.data = initial.data;
      value.packed.reset();
    }
  }
}

void zero_variables(Graph& graph, const CheckedGraph& checked) {
  set_initial_values(graph, [&](const Value& value) {
    const bool has_value = checked.variables.all[checked.variables.find(value.name)]->has_data();
    return has_value ? Tensor{} : tensor_of(value.type, {0});
  });
}

/// Runs the whole graph as any user would, and says what goes wrong.
std::optional<Counterexample> confirmed(const CheckedGraph& checked, const Attempt& found,
                                        const TransferOptions& options) {
  Counterexample example{{checked.graph, found.inputs, {}, checked.options}, found.runs};
  if (found.runs > 1) {
    Session session(Model(checked.graph, checked.options));
    session.set_watchdog(options.watchdog);
    for (Index run = 1; run < found.runs; ++run) session.run(found.inputs);
    set_initial_values(example.test.graph, [&](const Value& value) {
      // One that no run has written must stay so.
      return session.has_written(value.name) ? session.variable(value.name) : Tensor{};
    });
  }
  const Observer watch_sums = [&](const FinishedStep& step) {
    const NodeId id = step.nodes.front();
    const Node& node = step.region.nodes[id];
    if (!has_dot_products(*find_operator(node.op))) return;
    for (const Condition& each :
         conditions_in_run(step.region, node, step.tensors(node.inputs), options)) {
      if (each.rule != &fits_accumulator || each.holds()) continue;
      Diagnostic breach = diagnose(fits_accumulator, "a sum reaches {:.0f}, which takes {} bits",
                                   each.found.least, bits_for(each.found));
      breach.element = each.grid.index_of(each.cell);
      breach.attach_to(step.region, id);
      throw Failure(breach);
    }
  };
  Options watching = checked.options;
  watching.single_step = options.accumulator_bits > 0;
  example.diagnostics = attempt([&] {
    Session session(Model(example.test.graph, watching));
    session.set_watchdog(options.watchdog);
    session.run(found.inputs, watching.single_step ? watch_sums : Observer{});
  });
  if (verdict_of(example.diagnostics) != Verdict::unpredictable) return {};
  return example;
}

/// Shares the time between the doubts: each gets the quick stages, and then turns of growing
/// length.
class Settler {
 public:
  Settler(Proof& proof, const ProofOptions& options)
      : proof_(proof),
        options_(options),
        space_(proof.checked->graph.regions.front(), proof.inputs),
        random_(options.seed),
        timed_{options.accumulator_bits, [this] { watch(); }},
        best_(proof.doubts.size()) {}

  void run() {
    if (!options_.suspect.empty() && space_.has(options_.suspect)) confirm({options_.suspect});
    if (proof_.counterexample) return;
    for (Index turn = 0; watch_.seconds() < options_.seconds; ++turn) {
      const auto open = std::ranges::count_if(proof_.doubts, &Proof::Settlement::is_open);
      if (open == 0) return;
      for (Index i : range(std::ssize(proof_.doubts))) {
        if (!proof_.doubts[i].is_open() || watch_.seconds() >= options_.seconds) continue;
        // One slow stage must leave time for the other doubts.
        deadline_ =
            std::min(options_.seconds, watch_.seconds() + options_.seconds / (open > 1 ? 3 : 1));
        take_turn(i, turn);
        if (proof_.counterexample) return;
      }
    }
  }

 private:
  struct OutOfTime {};

  void watch() const {
    if (options_.watchdog) options_.watchdog();
    if (watch_.seconds() > deadline_) throw OutOfTime{};
  }

  void take_turn(Index i, Index turn) {
    Proof::Settlement& doubt = proof_.doubts[i];
    Search search(*proof_.checked, doubt, space_, timed_, random_, best_[i]);
    search.on_run = options_.on_search;
    const auto steps = Index{64} << std::min<Index>(2 * turn, 24);
    try {
      if (turn == 0) search.try_ends();
      if (turn == 0 && !search.counterexample) search.follow_signs();
      const double count = search.count_inputs();
      if (!search.counterexample &&
          count <= std::min(most_enumerated, 1024 * static_cast<double>(steps)) && search.exhaust())
        doubt.inputs_tried = count;
      if (turn > 0 && doubt.is_open()) search.climb(steps);
    } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): the doubt stays open
    }
    doubt.nearest_margin = best_[i].margin;
    if (search.counterexample) confirm(*search.counterexample);
  }

  void confirm(const Attempt& found) {
    proof_.counterexample =
        confirmed(*proof_.checked, found, {options_.accumulator_bits, options_.watchdog});
  }

  Proof& proof_;
  const ProofOptions& options_;
  InputSpace space_;
  Random random_;
  TransferOptions timed_;
  std::vector<Search::Best> best_;  ///< by doubt
  Stopwatch watch_;
  double deadline_ = 0;
};

}  // namespace

ProofOptions proof_options_from(const Settings& settings) {
  return {.accumulator_bits = static_cast<int>(settings.number("accumulator_bits", 0, 2, 48)),
          .zeroes_variables = settings.is_on("zero_variables"),
          .seconds = static_cast<double>(settings.number("seconds", 10, 0, INT32_MAX)),
          .seed = static_cast<std::uint64_t>(settings.number("seed", 1, 0, INT64_MAX))};
}

Proof::Verdict Proof::verdict() const {
  if (counterexample) return refuted;
  return std::ranges::any_of(doubts, &Settlement::is_open) ? undecided : proven;
}

Proof prove(Graph graph, const Options& model_options, const ProofOptions& options) {
  const DefaultFloatEnvironment rounding;
  auto checked = std::make_shared<const CheckedGraph>(check_graph(graph, model_options));
  const tosaref::Verdict verdict = verdict_of(checked->diagnostics);
  const bool is_refuted = verdict == tosaref::Verdict::unpredictable;
  const Region* main = graph.regions.empty() ? nullptr : &checked->graph.regions.front();
  const auto has_elements = [](const Value* input) {
    return input->type.shape.checked_count().value_or(0) > 0 &&
           input->type.shape.count() < (1 << 28);
  };
  if (verdict != tosaref::Verdict::valid &&
      !(is_refuted && std::ranges::all_of(values_of(*main, main->inputs), has_elements)))
    throw Failure(checked->diagnostics);

  Proof proof{checked, input_ranges(*main, options.ranges), options.accumulator_bits};
  if (is_refuted) {
    Random random(options.seed);
    const InputSpace space(*main, proof.inputs);
    proof.counterexample = {
        {graph, space.picked(InputSpace::Pick::near_zero, random), {}, model_options},
        1,
        checked->diagnostics};
    return proof;
  }
  if (options.zeroes_variables) {
    zero_variables(graph, *checked);
    proof.checked = std::make_shared<const CheckedGraph>(check_graph(graph, model_options));
  }

  proof.bounds =
      analyse_ranges(*proof.checked, {{options.accumulator_bits, options.watchdog}, proof.inputs});
  for (Index region : range(std::ssize(proof.bounds))) {
    for (const NodeId node : proof.checked->regions[region].flow.order) {
      for (const Condition& condition : proof.bounds[region][node].conditions) {
        if (!condition.holds()) proof.doubts.push_back({{{region, node}, condition}});
      }
    }
  }
  Settler(proof, options).run();
  return proof;
}

}  // namespace tosaref
