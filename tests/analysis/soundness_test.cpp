// What the analysis says must hold in every run.

#include "analysis/prove/input_space.h"
#include "analysis/prove/prove.h"
#include "analysis/prove/slopes.h"
#include "analysis/reached_sums.h"
#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/random_graph.h"
#include "ops/decode.h"
#include "ops/node.h"
#include "ops/node_operands.h"
#include "reference_model/check/check.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using Pick = InputSpace::Pick;

/// Those that the inputs span, or parts of those, or their types'.
std::vector<Interval> some_ranges(const std::vector<Tensor>& inputs, Random& random) {
  std::vector<Interval> ranges;
  for (const Tensor& input : inputs) {
    const Ranges known(input);
    const auto any = [&] { return known[random.between(0, known.count() - 1)]; };
    Interval chosen = known.hull();
    if (random.one_in(2)) chosen = any();
    if (random.one_in(2)) chosen |= any();
    if (random.one_in(8) || is_block_scaled(input.type.dtype))
      chosen = whole_range(input.type.dtype);
    ranges.push_back(chosen);
  }
  return ranges;
}

/// Runs a graph within some ranges, and holds each run against the analysis.
class Audit {
 public:
  Audit(const TestCase& test, Random& random)
      : checked_(check_graph(test.graph, test.options)), ranges_(some_ranges(test.inputs, random)) {
    if (!checked_.diagnostics.empty()) return;
    const auto keep = [&](const Value& value, const Ranges& found) {
      const auto [kept, is_new] = claimed_.try_emplace(&value, found);
      if (!is_new) kept->second = kept->second | found;
    };
    bounds_ = analyse_ranges(checked_, {.inputs = ranges_, .on_result = keep});

    Options options = test.options;
    options.single_step = true;
    options.threads = 1;
    options.limits.iterations = 200;
    Session session(Model(test.graph, options));
    const InputSpace space(checked_.graph.regions.front(), ranges_);
    if (space.has(test.inputs)) audit_run(session, test.inputs);
    for (const Pick pick :
         {Pick::least, Pick::most, Pick::either_end, Pick::special, Pick::anything})
      audit_run(session, space.picked(pick, random));
  }

  std::string fault;  ///< the first
  Index elements = 0;
  Index bounded = 0;  ///< of those, how many had less than their type's range
  Index breaches = 0;

 private:
  void report(const std::string& text) {
    if (!fault.empty()) return;
    fault = text + ". The inputs are in";
    for (const Interval& each : ranges_) fault += " " + to_string(each);
  }

  void audit_step(const FinishedStep& step) {
    const Region& region = *checked_.find_region(step.region.name);
    const Node& node = region.nodes[step.nodes.front()];
    if (node.outputs.empty() || is_constant_node(node.op) || is_of(node.op, Family::shape)) return;
    const std::vector<Tensor> outputs = step.tensors(node.outputs);
    for (Index i : range(std::ssize(outputs))) {
      const Ranges& claimed = claimed_.at(&region.values[node.outputs[i]]);
      const Interval whole = whole_range(outputs[i].type.dtype);
      for_each_position(outputs[i].type.shape, claimed.grid(), [&](Index element, Index cell) {
        const double seen = number_at(outputs[i], element);
        ++elements;
        bounded += claimed[cell] != whole ? 1 : 0;
        if (!claimed[cell].has(seen))
          report(fmt::format("{} gives {} in {}, outside {}", node.op, seen, outputs[i].type,
                             to_string(claimed[cell])));
      });
    }
    const NodeOperands operands(step.region, node, step.tensors(node.inputs));
    if (!sums_integers(operands.arguments())) return;
    const Interval& claimed = bounds_[checked_.index_of(region)][step.nodes.front()].accumulator;
    const Interval reached = reached_sums(operands.arguments()).range;
    if (!claimed.covers(reached))
      report(fmt::format("{} sums to {}, outside {}", node.op, to_string(reached),
                         to_string(claimed)));
  }

  void audit_run(Session& session, const std::vector<Tensor>& inputs) {
    const std::vector<Diagnostic> faults =
        attempt([&] { session.run(inputs, [&](const FinishedStep& step) { audit_step(step); }); });
    if (verdict_of(faults) != Verdict::unpredictable) return;
    ++breaches;
    const Site& site = *faults.front().site;
    const NodeBounds& bounds =
        bounds_[checked_.index_of(*checked_.find_region(site.region))][site.node];
    if (std::ranges::all_of(bounds.conditions, &Condition::holds))
      report("it has proven a node that fails: " + to_string(faults.front()));
  }

  CheckedGraph checked_;
  std::vector<Interval> ranges_;
  std::map<const Value*, Ranges> claimed_;
  GraphBounds bounds_;
};

struct Tally {
  void add(const Audit& audit, const std::string& name) {
    CHECK_MESSAGE(audit.fault.empty(), name, ": ", audit.fault);
    elements += audit.elements;
    bounded += audit.bounded;
    breaches += audit.breaches;
  }

  Index elements = 0;
  Index bounded = 0;
  Index breaches = 0;
};

TEST_CASE("soundness: every value of 2000 random graphs is within its range") {
  Tally tally;
  for (Index trial : range(2000 * trials())) {
    Random random(trial, "graph");
    tally.add({random_graph(random, 1 + trial % 10), random}, fmt::format("graph {}", trial));
  }
  CHECK(tally.bounded > tally.elements / 3);
  CHECK(tally.breaches > 100);
}

/// Lone operators, on special values and with parameters that are inputs.
void for_each_use(
    Index trials_of_each,
    const std::function<void(const Sketch&, Random&, const std::string& name)>& visit) {
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    if (definition.is(Family::custom) || definition.is(Family::constant) ||
        definition.is(Family::shape))
      continue;
    for (Index trial : range(trials_of_each * trials())) {
      Random random(trial, to_string(op));
      // The draft's many mixed rows come last.
      const Index rows =
          std::min<Index>(std::ssize(definition.rows), random.pick({12, 60, 10'000}));
      const TypeRow& row = definition.rows[random.between(0, rows - 1)];
      const Geometry geometry{.rank = random.between(0, 4),
                              .largest = 4,
                              .broadcasts = random.one_in(2),
                              .mode = random.between(0, mode_count(op, row) - 1)};
      Sketch sketch = draw(op, row, geometry, random);
      fill(sketch,
           random.pick({Pattern::random, Pattern::special, Pattern::spread, Pattern::extremes}),
           random);
      for (Sketch::Slot& slot : sketch.inputs) {
        if (slot.source == Sketch::Slot::variable || is_fixed_parameter(slot)) continue;
        const bool is_input = is_parameter(slot.role) ? random.one_in(4) : !random.one_in(4);
        slot.source = is_input ? Sketch::Slot::ordinary : Sketch::Slot::constant;
      }
      visit(sketch, random, fmt::format("{} {}", row_name(op, row), trial));
    }
  }
}

TEST_CASE("soundness: every operator, on special values and with parameters that are inputs") {
  Tally tally;
  for_each_use(100, [&](const Sketch& sketch, Random& random, const std::string& name) {
    tally.add({sketch.test_case(), random}, name);
  });
  CHECK(tally.bounded > tally.elements / 3);
  CHECK(tally.breaches > 300);
}

TEST_CASE("prove: the search's slopes go back through every operator") {
  Index uses = 0;
  Index followed = 0;
  for_each_use(20, [&](const Sketch& sketch, Random& /*random*/, const std::string& name) {
    INFO(name);
    ++uses;
    TestCase test = sketch.test_case();
    test.options.single_step = true;
    test.options.threads = 1;
    const Model model(test.graph, test.options);
    const Region& main = model.graph().regions.front();
    RecordedRun recording;
    const auto record = [&](const FinishedStep& step) {
      if (&step.region == &main) recording.add(step);
    };
    if (!attempt([&] { Session(model).run(test.inputs, record); }).empty()) return;

    Slopes slopes(main.values.size());
    for (const ValueId id : main.outputs) slopes[id].assign(main.values[id].type.shape.count(), 1);
    propagate_back(main, recording, slopes, [] {});
    followed += recording.order.empty() ? 0 : 1;
    const Operator& definition = sketch.definition();
    if (definition.has_window() && !definition.takes(Role::scale)) {
      const ValueId image = main.nodes.back().inputs.front();
      CHECK((main.values[image].has_data() ||
             std::ssize(slopes[image]) == main.values[image].type.shape.count()));
    }
  });
  CHECK(followed > uses / 2);
}

/// The graph with one element in each input, which is broadcast to the old one's shape.
TestCase with_scalar_inputs(TestCase test) {
  RegionBuilder main;
  main.region = test.graph.regions.front();
  const std::vector<ValueId> old = std::exchange(main.region.inputs, {});
  for (Index i : range(std::ssize(old))) {
    const TensorType type = main.type(old[i]);
    const DType dtype = type.dtype;
    if (i < 2 && !type.shape.empty() &&
        (dtype == DType::Int8 || dtype == DType::Int16 || dtype == DType::Int32 ||
         dtype == DType::Fp16)) {
      const ValueId one =
          main.input({dtype, Shape(type.shape.rank(), 1)}, fmt::format("one-{}", i));
      main.connect(Op::TILE, {one, main.shape(type.shape)}, {old[i]});
    } else {
      main.region.values[old[i]].data = test.inputs[i].data;
      main.connect(Op::CONST, {}, {old[i]});
    }
  }
  test.graph.regions.front() = main.region;
  return test;
}

/// A few neighbouring values, from where the type is most likely to break a rule.
Numbers few_values(DType dtype, Random& random) {
  const Interval whole = whole_range(dtype);
  if (is_floating_point(dtype)) {
    const double first = random.pick({-1026.0, 1024.0, -1032.0});
    return {first, first + 1, first + 2};
  }
  const double first = random.pick(
      {whole.least, whole.most - 7, -4.0, 1.0, 12.0, 28.0, std::floor(whole.most / 2) - 3});
  return {first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 6, first + 7};
}

TEST_CASE("soundness: the verdict on a small graph is that of trying every input") {
  std::array<Index, 3> verdicts{};
  Index by_ranges = 0;
  const auto can_matter = [](const Sketch& sketch) {
    const Operator& definition = sketch.definition();
    const auto depends_on_data = [](const Rule& rule) { return rule.hazard > Hazard::none; };
    return !is_floating_point(sketch.dtype())
               ? !definition.is(Family::variable) && !definition.is(Family::control)
               : std::ranges::any_of(definition.rules, depends_on_data) &&
                     definition.is(Family::elementwise);
  };
  for (Index trial : range(600 * trials())) {
    INFO("graph ", trial);
    Random random(trial, "small");
    const TestCase test = with_scalar_inputs(random_graph(random, 1 + trial % 5, can_matter));
    const Options one_thread{.threads = 1};
    if (!check_graph(test.graph, one_thread).diagnostics.empty()) continue;
    const Model model(test.graph, one_thread);

    ProofOptions options;
    std::vector<std::vector<Tensor>> all_inputs{{}};
    for (const Value* input : model.inputs()) {
      const Numbers values = few_values(input->type.dtype, random);
      options.ranges[input->name] = {values.front(), values.back()};
      std::vector<std::vector<Tensor>> longer;
      for (const std::vector<Tensor>& earlier : all_inputs) {
        for (const double value : values)
          longer.emplace_back(earlier).push_back(tensor_of(input->type, {value}));
      }
      all_inputs = longer;
    }
    Session session(model);
    const bool can_break = std::ranges::any_of(all_inputs, [&](const std::vector<Tensor>& inputs) {
      return verdict_of(attempt([&] { session.run(inputs); })) == Verdict::unpredictable;
    });

    const Proof proof = prove(test.graph, one_thread, options);
    CHECK(proof.verdict() == (can_break ? Proof::refuted : Proof::proven));
    ++verdicts[proof.verdict()];
    by_ranges += proof.doubts.empty() ? 1 : 0;
  }
  CHECK(verdicts[Proof::refuted] > 40);
  CHECK(by_ranges > verdicts[Proof::proven] * 9 / 10);
}

}  // namespace
}  // namespace tosaref::testing
