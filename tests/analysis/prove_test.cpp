#include "analysis/prove/prove.h"

#include "tests/analysis/graphs.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;
using InputRanges = std::map<std::string, Interval>;

/// What the ranges alone show.
bool is_proven(const Graph& graph, const InputRanges& ranges = {}) {
  return prove(graph, {}, {.ranges = ranges, .seconds = 0}).verdict() == Proof::proven;
}

/// The rule that a counterexample breaks when the model runs it.
std::string refuted_rule(const Graph& graph, const InputRanges& ranges = {}) {
  const Proof proof = prove(graph, {}, {.ranges = ranges, .seconds = 120});
  if (!proof.counterexample) return "";
  const TestCase& test = proof.counterexample->test;
  return rules_broken_by([&] { run(test.graph, test.inputs); });
}

Interval widest_sums(const Graph& graph) {
  Interval sums;
  for (const NodeBounds& node : std::vector(prove(graph, {}, {.seconds = 0}).bounds.front()))
    sums |= node.accumulator;
  return sums;
}

/// A layer behind a TRANSPOSE, whose second channel reaches 2^19 + `excess` on one input only.
Graph first_layer(double excess) {
  Random random(3);
  Tensor weights = random_integers({Int8, {4, 3, 3, 5}}, -9, 9, random);
  double largest = 0;
  for (Index i : range(45, 90)) {
    const auto weight = static_cast<double>(random.between(1, 60) * random.pick({-1, 1}));
    store_number(weights, i, weight);
    largest += std::max(weight * (127 - 5), weight * (-128 - 5));
  }
  Layers net;
  const ValueId image = net.add(TRANSPOSE, {net.input({Int8, {1, 5, 8, 8}})}, {Int8, {1, 8, 8, 5}},
                                {.perms = {0, 2, 3, 1}});
  const ValueId sums =
      net.convolve(image, weights, list(Int32, {0, 0x1p19 + excess - largest, 0, 0}), 1, 5);
  return net.giving(net.rescale(sums, Int8, 100, 20));
}

TEST_CASE("prove: the search follows a sum back through an int8 MAX_POOL2D") {
  Layers net;
  const ValueId pooled = net.add(
      MAX_POOL2D, {net.input({Int8, {1, 2, 2, 64}})}, {Int8, {1, 1, 1, 64}},
      {.kernel = {2, 2}, .stride = {2, 2}, .pad = {0, 0, 0, 0}, .nan_mode = NanMode::PROPAGATE});
  const Tensor weights = Tensor::allocate({Int8, {1, 1, 1, 64}});
  fill_with(weights, [](Index i) { return i % 2 == 0 ? 1 : -1; });
  // Only the largest sum, 32 * 127 + 32 * 128, overflows with the bias.
  const Tensor bias = list(Int32, {0x1p31 - 32 * 255});
  CHECK(refuted_rule(net.giving(net.convolve(pooled, weights, bias))) == "CONV2D.no_overflow");
}

TEST_CASE("prove: the bound of a first layer is exact, and the one input that passes it is found") {
  CHECK(is_proven(first_layer(-1)));
  CHECK(refuted_rule(first_layer(0)) == "RESCALE.value_within_shift");
}

TEST_CASE("prove: the signs are followed through several layers") {
  Random random(1);
  Layers net;
  Tensor diagonal = tensor_of({Int8, {64, 1, 1, 64}}, {0});
  for (Index i : range(64)) store_number(diagonal, i * 65, random.pick({-1, 1}));
  ValueId x = net.convolve(net.input({Int8, {1, 1, 1, 64}}), diagonal, scalar(Int32, 0));
  x = net.clamp(net.rescale(x, Int8, 0x1p30, 30), -100, 100);
  x = net.convolve(x, tensor_of({Int8, {1, 1, 1, 64}}, {3, -3}), scalar(Int32, 0x1p15 - 64 * 300));
  CHECK(refuted_rule(net.giving(net.rescale(x, Int8, 1, 16))) == "RESCALE.value_within_shift");
}

TEST_CASE("prove: a partial sum counts, though the total fits") {
  Layers net;
  const ValueId x = net.input({Int32, {1}}, "x");
  const ValueId terms = net.add(CONCAT, {x, x, net.one(Int32, -2e9)}, {Int32, {3}});
  const Graph graph = net.giving(net.add(REDUCE_SUM, {terms}, {Int32, {1}}));
  CHECK(is_proven(graph, {{"x", {0, 0x1p30 - 1}}}));
  CHECK(refuted_rule(graph, {{"x", {0, 0x1p30}}}) == "REDUCE_SUM.no_overflow");
}

TEST_CASE("prove: an accumulator's range follows the weights, in their order") {
  Layers net;
  const ValueId x = net.clamp(net.input({Int8, {1, 1, 1, 3}}), 2, 10);
  // 20 to 100, then 60 to 300, then -240 to 240, and -233 to 247 with the bias.
  const Graph graph =
      net.giving(net.convolve(x, tensor_of({Int8, {1, 1, 1, 3}}, {10, 20, -30}), scalar(Int32, 7)));
  CHECK(widest_sums(graph) == Interval{-240, 300});
  CHECK(bits_for({-240, 300}) == 10);
  CHECK(bits_for({-128, 127}) == 8);
  CHECK(prove(graph, {}, {.accumulator_bits = 10}).verdict() == Proof::proven);
  const Proof narrow = prove(graph, {}, {.accumulator_bits = 9});
  REQUIRE(narrow.counterexample);
  CHECK(narrow.counterexample->diagnostics.front().breaks(fits_accumulator));
}

TEST_CASE("prove: each output of a transposed convolution has only the taps of its phase") {
  Layers net;
  const ValueId zero = net.one(Int8, 0);
  const ValueId sums = net.add(
      TRANSPOSE_CONV2D,
      {net.input({Int8, {1, 3, 3, 1}}), net.constant(tensor_of({Int8, {1, 2, 2, 1}}, {1, 2, 3, 4})),
       net.one(Int32, 0), zero, zero},
      {Int32, {1, 6, 6, 1}}, {.stride = {2, 2}, .out_pad = {0, 0, 0, 0}, .acc_type = Int32});
  CHECK(widest_sums(net.giving(sums)) == Interval{-512, 508});
}

TEST_CASE("prove: ranges stay per channel through a RESHAPE and a SLICE") {
  Layers net;
  ValueId x = net.cast(net.input({Int8, {50, 100, 2}}), Int32);
  x = net.binary(MUL, x, net.constant(tensor_of({Int32, {1, 1, 2}}, {0x1p24, 1})));
  x = net.add(RESHAPE, {x, net.shape({5000, 2})}, {Int32, {5000, 2}});
  x = net.add(SLICE, {x, net.shape({0, 1}), net.shape({5000, 1})}, {Int32, {5000, 1}});
  CHECK(is_proven(net.giving(net.binary(ADD, x, x))));
}

TEST_CASE("prove: a narrowing CAST wraps") {
  Layers net;
  const ValueId narrow = net.cast(net.input({Int32, {9}}, "x"), Int8);
  const Graph graph = net.giving(net.binary(LOGICAL_LEFT_SHIFT, narrow, narrow));
  CHECK(is_proven(graph, {{"x", {256, 263}}}));
  CHECK(refuted_rule(graph, {{"x", {255, 263}}}) == "LOGICAL_LEFT_SHIFT.shift_within_width");
}

TEST_CASE("prove: a NaN is followed to the CAST that it breaks") {
  Layers net;
  const ValueId x = net.input({Fp32, {9}}, "x");
  const Graph graph =
      net.giving(net.cast(net.binary(MUL, net.add(RSQRT, {x}, net.type(x)), x), Int8));
  CHECK(is_proven(graph, {{"x", {1e-30, 1e30}}}));
  // Infinity times zero, at either end.
  CHECK(refuted_rule(graph, {{"x", {0, 1}}}) == "CAST.nan_has_no_integer");
  CHECK(refuted_rule(graph, {{"x", {1, inf}}}) == "CAST.nan_has_no_integer");
}

TEST_CASE("prove: a normalisation in floats is crossed") {
  Layers net;
  const ValueId x = net.cast(net.input({Int8, {4, 300}}), Fp32);
  const ValueId squares = net.add(REDUCE_SUM, {net.binary(MUL, x, x)}, {Fp32, {4, 1}}, {.axis = 1});
  const ValueId factor = net.add(RSQRT, {net.with(ADD, squares, 1e-5)}, {Fp32, {4, 1}});
  CHECK(is_proven(net.giving(net.cast(net.binary(MUL, x, factor), Int8))));
}

Interval result_range(const Graph& graph, const InputRanges& ranges) {
  return prove(graph, {}, {.ranges = ranges, .seconds = 0}).bounds.front().back().result;
}

TEST_CASE("prove: a range allows for what a double loses") {
  Layers power;
  const ValueId exponent = power.input({Fp32, {1}}, "x");
  // 2^-1050 is a subnormal double, and 0 in fp32.
  CHECK(result_range(power.giving(power.binary(POW, power.one(Fp32, 2), exponent)),
                     {{"x", {-1050, 1}}})
            .has(0));

  Layers sum;
  const ValueId ones = sum.input({Int64, {4096}}, "x");
  const ValueId terms = sum.add(CONCAT, {sum.one(Int64, 0x1p60), ones}, {Int64, {4097}});
  CHECK(result_range(sum.giving(sum.add(REDUCE_SUM, {terms}, {Int64, {1}})), {{"x", {1, 1}}})
            .has(0x1p60 + 4096));
}

TEST_CASE("prove: a SCATTER of constants is no constant") {
  Layers net;
  const ValueId ones = net.constant(tensor_of({Int32, {1, 2, 1}}, {1, 0}));
  const ValueId row = net.constant(tensor_of({Int32, {1, 1, 1}}, {1}));
  const Graph graph =
      net.giving(net.add(SCATTER, {ones, net.input({Int32, {1, 1}}, "i"), row}, net.type(ones)));
  CHECK(!covers(Ranges(list(Int32, {1})), Ranges(list(Int32, {1, 0}))));
  CHECK(result_range(graph, {{"i", {0, 1}}}) == Interval{0, 1});
}

TEST_CASE("prove: a window too large for an fp16 count may give NaN") {
  Layers net;
  const ValueId zero = net.one(Fp16, 0);
  const ValueId mean = net.add(
      AVG_POOL2D, {net.input({Fp16, {1, 256, 256, 1}}, "x"), zero, zero}, {Fp16, {1, 1, 1, 1}},
      {.kernel = {256, 256}, .stride = {1, 1}, .pad = {0, 0, 0, 0}, .acc_type = Fp16});
  CHECK(refuted_rule(net.giving(net.cast(mean, Int8)), {{"x", {1000, 2000}}}) ==
        "CAST.nan_has_no_integer");
}

TEST_CASE("prove: the ends of int64 are exact") {
  for (const double addend : {0, 1, -1}) {
    Layers net;
    CHECK(is_proven(net.giving(net.with(ADD, net.input({Int64, {1}}), addend))) == (addend == 0));
  }
  Layers net;
  const ValueId x = net.input({Int64, {1}});
  CHECK(refuted_rule(net.giving(net.add(ABS, {x}, net.type(x)))) == "ABS.no_overflow");
}

TEST_CASE("prove: a local search finds the one divisor that is zero") {
  Layers net;
  const ValueId x = net.input({Int32, {6}}, "x");
  const Graph graph = net.giving(net.binary(INTDIV, x, net.with(SUB, x, 123'456'789)));
  CHECK(refuted_rule(graph, {{"x", {0, 2e9}}}) == "INTDIV.divisor_not_zero");
  CHECK(is_proven(graph, {{"x", {0, 123'456'788}}}));
}

TEST_CASE("prove: indices that move together are settled by trying each position") {
  Layers net;
  const ValueId position = net.input({Int32, {1, 1}}, "position");
  const ValueId rows = net.add(ADD, {position, net.constant(tensor_of({Int32, {1, 3}}, {0, 1, 2}))},
                               {Int32, {1, 3}});
  const ValueId cache = net.input({Int8, {1, 100, 8}});
  const Graph graph =
      net.giving(net.add(SCATTER, {cache, rows, net.input({Int8, {1, 3, 8}})}, net.type(cache)));
  const Proof proof = prove(graph, {}, {.ranges = {{"position", {0, 97}}}, .seconds = 120});
  CHECK(proof.verdict() == Proof::proven);
  REQUIRE(proof.doubts.size() == 1);
  CHECK(proof.doubts.front().inputs_tried == 98);
  CHECK(refuted_rule(graph, {{"position", {0, 98}}}) == "SCATTER.index_in_range");
}

/// Adds an int8 input to a total, while a counter is below the input n.
Graph summing_loop(bool has_total) {
  const TensorType one{Int32, {1}};
  Layers test("test");
  Layers body("body");
  for (Layers* each : {&test, &body}) {
    for (const char* name : {"i", "n", "total", "x"}) each->input(one, name);
  }
  test.output(test.add(GREATER, {1, 0}, {Bool, {1}}));
  for (const ValueId next : {body.with(ADD, 0, 1), 1, has_total ? body.binary(ADD, 2, 3) : 2, 3})
    body.output(next);
  Layers net;
  const std::vector list{net.one(Int32, 0), net.input(one, "n"), net.one(Int32, 0),
                         net.input(one, "x")};
  const std::vector results{net.declare(one), net.declare(one), net.declare(one), net.declare(one)};
  net.connect(WHILE_LOOP, list, results, {.cond_graph = "test", .body_graph = "body"});
  return net.giving(results[2], {test.region, body.region});
}

TEST_CASE("prove: a loop goes to a fixed point, and its condition bounds its counter") {
  CHECK(is_proven(summing_loop(false)));
  CHECK(is_proven(summing_loop(true), {{"n", {0, 127}}, {"x", {0, 0x1p24}}}));
  CHECK(refuted_rule(summing_loop(true), {{"n", {0, 128}}, {"x", {0, 0x1p24}}}) ==
        "ADD.no_overflow");
}

/// Each run adds its input to a variable, and then limits or halves that.
Graph running_total(Op limiter, double operand, bool has_initial_value = true) {
  Layers net;
  const TensorType one{Int32, {1}};
  const ValueId variable =
      net.variable("total", one, has_initial_value ? scalar(Int32, 0).data : Buffer{});
  // An int32 variable is accessed as Arm's translator writes it.
  const ValueId total = net.declare(one);
  net.connect(IDENTITY, {variable}, {total}).attribute_table = VARIABLE_READ;
  const ValueId sum = net.binary(ADD, total, net.input(one, "x"));
  const ValueId limit = net.one(Int32, operand);
  const ValueId next = net.add(limiter, {sum, limit}, one, {.nan_mode = NanMode::PROPAGATE});
  net.connect(IDENTITY, {next}, {variable}).attribute_table = VARIABLE_WRITE;
  return net.giving(next);
}

TEST_CASE("prove: variables are followed over any number of runs") {
  const InputRanges steps{{"x", {0, 1e7}}};
  CHECK(is_proven(running_total(MINIMUM, 1e9), steps));
  CHECK(is_proven(running_total(ARITHMETIC_RIGHT_SHIFT, 1), steps));
  CHECK(refuted_rule(running_total(MAXIMUM, 0), steps) == "ADD.no_overflow");
  // 215 * 10^7 is the first multiple past 2^31.
  CHECK(prove(running_total(MAXIMUM, 0), {}, {.ranges = {{"x", {1e7, 1e7}}}, .seconds = 120})
            .counterexample->runs == 215);
}

TEST_CASE("prove: a variable without a value is a counterexample, unless it starts as zeros") {
  const Graph graph = running_total(MINIMUM, 1000, false);
  const InputRanges steps{{"x", {0, 9}}};
  CHECK(refuted_rule(graph, steps) == "IDENTITY.variable_written");
  CHECK(prove(graph, {}, {.ranges = steps, .zeroes_variables = true}).verdict() == Proof::proven);
}

TEST_CASE("prove: branches that share their subgraphs take no exponential time") {
  constexpr Index depth = 40;
  std::vector<Region> regions;
  for (Index level : range(depth + 1)) {
    Layers net(fmt::format("level-{}", level));
    const ValueId condition = net.input({Bool, {1}});
    const ValueId x = net.input({Int8, {3}});
    const std::string next = fmt::format("level-{}", level + 1);
    net.output(level == depth ? net.add(IDENTITY, {x}, net.type(x))
                              : net.add(COND_IF, {condition, condition, x}, net.type(x),
                                        {.then_graph = next, .else_graph = next}));
    regions.push_back(net.region);
  }
  CHECK(prove({.regions = regions}, {.level = level_none}, {}).verdict() == Proof::proven);
  CHECK(rules_broken_by([&] { prove({.regions = regions}, {}, {}); }) == "nesting_within_level");
}

TEST_CASE("prove: each REQUIRE of an operator names its hazard") {
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    // Shapes and constants are known before any run, and a plug-in's rules are its own.
    if (definition.is(Family::shape) || definition.is(Family::constant) ||
        definition.is(Family::custom))
      continue;
    for (const Rule& rule : definition.rules)
      CHECK_MESSAGE((rule.verdict != Verdict::unpredictable || rule.hazard != Hazard::unknown),
                    full_name(rule.name, op));
  }
}

}  // namespace
}  // namespace tosaref::testing
