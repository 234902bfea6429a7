// Random small networks give the same bits and verdict whether or not their nodes are fused.

#include <algorithm>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "tests/kernels/comparison.h"

namespace tosaref::testing {
namespace {

using enum Op;
using Slot = Sketch::Slot;

class Network {
 public:
  explicit Network(const std::string& name) : random(1, name) {}

  /// Starts with a random use of the operator.
  void start(Op op, const TypeRow& row, Index largest) {
    const Geometry geometry{.rank = random.between(1, 4), .largest = random.between(1, largest)};
    Sketch sketch = draw(op, row, geometry, random);
    fill(sketch, random.pick({Pattern::random, Pattern::random, Pattern::ties, Pattern::special}),
         random);
    keep_predictable(sketch);
    add(sketch, {});
  }

  /// Starts with one large int8 input.
  void start_with_bytes() {
    Sketch sketch = draw(IDENTITY, find_operator(IDENTITY)->rows[2],
                         {.rank = 1, .smallest = 2048, .largest = 2200}, random);
    fill(sketch, random.pick({Pattern::random, Pattern::ties}), random);
    add(sketch, {});
    has_only_scalars_ = true;
  }

  /// Applies the operator to the latest result, if it has a row for that type.
  void append(Op op) {
    const TensorType type = main_.type(results_.back());
    if (is_block_scaled(type.dtype)) return;
    std::vector<const TypeRow*> rows;
    for (const TypeRow& row : find_operator(op)->rows) {
      if (Sketch(op, row).dtype() == type.dtype && !has_scales(op, row)) rows.push_back(&row);
    }
    if (rows.empty()) return;

    const TypeRow& row = *random.pick(rows);
    // INEXACT_ROUND, the last of RESCALE's modes, never fuses.
    const Index modes = mode_count(op, row) - (op == RESCALE ? 1 : 0);
    Sketch sketch = draw(op, row, {.mode = random.between(0, modes - 1)}, random);
    adapt(sketch, type.shape);
    fill(sketch, random.pick({Pattern::random, Pattern::ties}), random);
    keep_predictable(sketch);
    add(sketch, results_.back());
  }

  TestCase finish() {
    main_.output(results_.back());
    if (results_.size() > 1 && random.one_in(5))
      main_.output(results_[random.between(0, std::ssize(results_) - 2)]);
    return {graph_of(main_), inputs_};
  }

  Random random;

 private:
  void adapt(Sketch& sketch, const Shape& shape) {
    for (Slot& input : sketch.inputs) {
      if (input.source == Slot::constant) continue;
      Shape own =
          has_only_scalars_ && &input != sketch.inputs.data() ? Shape(shape.size(), 1) : shape;
      const bool broadcasts = &input != sketch.inputs.data() && random.one_in(2);
      for (Index& size : own) size = broadcasts && random.one_in(2) ? 1 : size;
      Sketch::set(input, own);
    }
    if (sketch.op == RESHAPE) sketch.set_entries("shape", Shape(shape.rbegin(), shape.rend()));
    if (sketch.op == RESCALE) {
      // The sums of a small product fill far less than their type.
      const double less = sketch.dtype() == DType::Int8 ? 0 : bit_width(sketch.dtype()) - 17;
      const Shape channels{sketch.attributes.per_channel ? shape.back() : 1};
      Numbers shifts = numbers_of(sketch["shift"]);
      for (double& shift : shifts) shift = std::max(shift - less, 20.0);
      Sketch::set(sketch["multiplier"], channels, numbers_of(sketch["multiplier"]));
      Sketch::set(sketch["shift"], channels, shifts);
    }
    sketch.fit_outputs();
  }

  void add(const Sketch& sketch, std::optional<ValueId> first) {
    std::vector<ValueId> ids;
    for (const Slot& input : sketch.inputs) {
      const ValueId earlier = results_.empty() ? -1 : random.pick(results_);
      if (ids.empty() && first) {
        ids.push_back(*first);
      } else if (input.source == Slot::constant || random.one_in(3)) {
        ids.push_back(main_.constant(input));
      } else if (earlier >= 0 && main_.type(earlier) == input.type) {
        ids.push_back(earlier);
      } else {
        ids.push_back(main_.input(input.type));
        inputs_.push_back(input);
      }
    }
    results_.push_back(main_.add(sketch.op, ids, sketch.outputs.front().type, sketch.attributes));
  }

  bool has_only_scalars_ = false;
  RegionBuilder main_;
  std::vector<Tensor> inputs_;
  std::vector<ValueId> results_;
};

TEST_CASE("fusion: products with the RESCALE and CLAMP that follow them") {
  for (const Op op : {CONV2D, DEPTHWISE_CONV2D, MATMUL, MATMUL_T, TRANSPOSE_CONV2D}) {
    const std::vector<TypeRow>& rows = find_operator(op)->rows;
    Index longest = 0;
    for (Index trial : range(150)) {
      const std::string name = fmt::format("{} trial {}", op, trial);
      Network network(name);
      const Index row = trial % 2 == 0 ? 0 : network.random.between(0, std::ssize(rows) - 1);
      network.start(op, rows[row], op == MATMUL || op == MATMUL_T ? 70 : 12);
      for (const Op next : {RESHAPE, RESCALE, CLAMP, RESCALE, CLAMP, ADD}) {
        if (!network.random.one_in(3)) network.append(next);
      }
      longest = std::max(longest, compare_engines(network.finish(), name).longest_step);
    }
    CHECK(longest >= 3);
  }
}

TEST_CASE("fusion: a CLAMP after an fp32 product, on zeros, infinities and NaN") {
  const Numbers values{0, -0.0, 1, -1, INFINITY, -INFINITY, NAN};
  const TensorType type{DType::Fp32, {1, std::ssize(values), 1}};
  for (const NanMode mode : {NanMode::PROPAGATE, NanMode::IGNORE}) {
    for (const Numbers& ends : {Numbers{-0.0, 0}, {0, -0.0}, {-0.0, 6}, {-INFINITY, -0.0}}) {
      const auto bytes = [](double end) {
        const Tensor tensor = scalar(DType::Fp32, end);
        return Bytes(tensor.data.bytes().begin(), tensor.data.bytes().end());
      };
      RegionBuilder main;
      const ValueId zero = main.constant(scalar(DType::Fp32, 0));
      const ValueId one = main.constant(tensor_of({DType::Fp32, {1, 1, 1}}, {1}));
      const ValueId product = main.add(MATMUL, {main.input(type), one, zero, zero}, type);
      main.output(
          main.add(CLAMP, {product}, type,
                   {.min_val = bytes(ends[0]), .max_val = bytes(ends[1]), .nan_mode = mode}));
      CHECK(compare_engines({graph_of(main), {tensor_of(type, values)}}, "").longest_step == 2);
    }
  }
}

TEST_CASE("fusion: chains from one int8 tensor, which become tables") {
  constexpr std::array operators{RESCALE, RESCALE, RESCALE, CAST, CAST,    TABLE,      ADD,
                                 MUL,     CLAMP,   NEGATE,  EXP,  GREATER, BITWISE_NOT};
  Index unpredictable = 0;
  for (Index trial : range(600)) {
    const std::string name = fmt::format("table {}", trial);
    Network network(name);
    network.start_with_bytes();
    for (Index left = 10; left > 0; --left) network.append(network.random.pick(operators));
    unpredictable += compare_engines(network.finish(), name).is_valid ? 0 : 1;
  }
  CHECK(unpredictable > 5);
  CHECK(unpredictable < 300);
}

TEST_CASE("fusion: chains of elementwise operators") {
  constexpr std::array operators{
      ADD,     SUB,         MUL,         MUL,         ABS,
      NEGATE,  MAXIMUM,     MINIMUM,     CLAMP,       GREATER,
      SELECT,  BITWISE_XOR, BITWISE_NOT, LOGICAL_NOT, ARITHMETIC_RIGHT_SHIFT,
      CLZ,     FLOOR,       RECIPROCAL,  EXP,         LOG,
      TANH,    TABLE,       TABLE,       CAST,        CAST,
      CAST,    RESCALE,     RESCALE,     RESCALE,     RESCALE,
      RESHAPE, IDENTITY};
  Index fused = 0;
  Index unpredictable = 0;
  for (Index trial : range(3600)) {
    const std::string name = fmt::format("chain {}", trial);
    Network network(name);
    const Op first = network.random.pick(operators);
    const std::vector<TypeRow>& rows = find_operator(first)->rows;
    network.start(first, rows[network.random.between(0, std::ssize(rows) - 1)], 70);
    for (Index left = network.random.between(1, 12); left > 0; --left)
      network.append(network.random.pick(operators));
    const Comparison result = compare_engines(network.finish(), name);
    fused += result.longest_step > 1 ? 1 : 0;
    unpredictable += result.is_valid ? 0 : 1;
  }
  CHECK(fused > 1000);
  CHECK(unpredictable > 50);
}

}  // namespace
}  // namespace tosaref::testing
