#include "conformance/catalogue/random_graph.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "conformance/catalogue/latitude.h"
#include "core/planes.h"
#include "core/region_builder.h"
#include "ops/node.h"
#include "quant/special_values.h"
#include "reference_model/check/check.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

constexpr Index most_elements = 20'000;

constexpr Rule has_operators{
    Verdict::not_run, "fuzz.selection",
    "filters that leave some operator which computes a tensor, and of which a graph can be made"};

/// A tensor of the graph, with the values that it will have.
struct Known : Tensor {
  ValueId id;
  Latitude latitude = Latitude::none;
};

bool computes_tensors(Op op) {
  const Sketch sketch(op, find_operator(op)->rows.front());
  return op != Op::CUSTOM && op != Op::VARIABLE_READ && !sketch.inputs.empty() &&
         !sketch.outputs.empty() && sketch.outputs[0].type.dtype != DType::Size &&
         sketch.outputs[0].source != Slot::variable;
}

/// Whatever follows such a tensor would test little.
bool is_dull(const Tensor& tensor) {
  const std::vector<double> numbers = numbers_of(tensor);
  return std::ranges::all_of(numbers, [&](double x) { return x == numbers[0] || std::isnan(x); });
}

Index operators_in(const Region& region) {
  return std::ranges::count_if(region.nodes,
                               [](const Node& node) { return !is_constant_node(node.op); });
}

class Grower {
 public:
  /// With a selection, the graph is for a device.
  Grower(Random& random, SketchFilter allows, const Selection* selection = nullptr)
      : random_(random), allows_(std::move(allows)), selection_(selection) {
    for (const Op op : all_operators()) {
      if (selection != nullptr && !selection->allows_operator(to_string(op))) continue;
      if (!rows_of(op).empty() && computes_tensors(op)) operators_.push_back(op);
    }
    if (operators_.empty()) fail(has_operators, "none");
  }

  [[nodiscard]] Index operators() const { return operators_in(main_.region); }

  /// Returns whether it has added an operator.
  bool grow() {
    // Compilers join like operators.
    const bool repeats = selection_ != nullptr && !known_.empty() && random_.one_in(6);
    const Op op = last_ = repeats ? last_ : random_.pick(operators_);
    if (known_.empty() || random_.one_in(24))
      return add_use(drawn(op, *random_.pick(rows_of(op)), 3), nullptr);
    const Known source = random_.one_in(3) ? random_.pick(known_) : known_.back();
    const std::vector<const TypeRow*> rows = rows_of(op, source.type.dtype);
    return source.latitude != Latitude::wide && !rows.empty() &&
           add_use(drawn(op, *random_.pick(rows), source.type.shape.rank()), &source);
  }

  TestCase finish() {
    for (const Known& each : known_) {
      if (!used_.contains(each.id) || random_.one_in(8)) main_.output(each.id);
    }
    TestCase test{{.regions = {main_.region}}, inputs_};
    test.graph.regions.insert(test.graph.regions.end(), subgraphs_.begin(), subgraphs_.end());
    if (needs_draft(check_graph(test.graph, {}).needs)) test.graph.version = draft_version;
    return test;
  }

 private:
  /// Those that take the type first, or all.
  [[nodiscard]] std::vector<const TypeRow*> rows_of(Op op, DType dtype = DType::Unknown) const {
    std::vector<const TypeRow*> rows;
    for (const TypeRow& row : find_operator(op)->rows) {
      if ((dtype == DType::Unknown || row.types.front() == dtype) &&
          (selection_ == nullptr || (selection_->allows(row.needs) && !row.versions.is_removed())))
        rows.push_back(&row);
    }
    return rows;
  }

  Sketch drawn(Op op, const TypeRow& row, Index rank) {
    const Geometry geometry{.rank = rank,
                            .largest = random_.between(2, 12),
                            .broadcasts = random_.one_in(2),
                            .has_many_channels = rank > 0 && rank < 3 && random_.one_in(6),
                            .mode = random_.between(0, mode_count(op, row) - 1)};
    Sketch sketch = draw(op, row, geometry, random_);
    fill(sketch,
         random_.one_in(4) ? random_.pick({Pattern::ties, Pattern::special}) : Pattern::random,
         random_);
    if (selection_ != nullptr && sketch.is(Family::elementwise) && random_.one_in(4)) {
      // What a compiler folds: one operand is the same constant throughout.
      Slot& operand = *random_.pick(data_of(sketch));
      const double value = random_.pick(special_values(operand.type.dtype));
      Sketch::set(operand, operand.type.shape, {random_.pick({0.0, 1.0, value})});
      operand.source = Slot::constant;
    }
    if (selection_ != nullptr) keep_unambiguous(sketch);
    keep_predictable(sketch);
    return sketch;
  }

  /// Puts `source` in place of one input, shape and all, and its like-shaped fellows follow.
  static bool take_shape(Sketch& sketch, Index position, const Tensor& source) {
    const Shape old = sketch.inputs[position].type.shape;
    // The operator's own rules count on the ranks that its signature asks for.
    if (source.type.shape.rank() != old.rank()) return false;
    for (Slot* slot : data_of(sketch)) {
      if (slot->type.shape == old) Sketch::set(*slot, source.type.shape, numbers_of(*slot));
    }
    if (!sketch.subgraphs.empty()) fit_subgraphs(sketch);
    sketch.fit_outputs();
    return check_graph(sketch.test_case().graph, {}).diagnostics.empty();
  }

  [[nodiscard]] bool can_feed(const Known& source, const TensorType& wanted) const {
    if (source.latitude == Latitude::wide) return false;
    const DType dtype = wanted.dtype;
    return source.type == wanted ||
           (source.type.dtype == dtype && !is_block_scaled(dtype) && !is_packed_in_rows(dtype) &&
            !rows_of(Op::TILE, dtype).empty());
  }

  /// The source's elements, repeated until they fill the type.
  static Tensor repeated(const Tensor& source, const TensorType& type) {
    const Tensor result = Tensor::allocate(type);
    for (Index i : range(type.size_in_bytes()))
      result.data.data()[i] = source.data.data()[i % source.type.size_in_bytes()];
    return result;
  }

  /// The operators that compute repeated().
  ValueId add_repetition(const Known& source, const TensorType& type) {
    used_.insert(source.id);
    if (source.type == type) return source.id;
    const Index have = source.type.shape.count();
    const Index want = type.shape.count();
    const Index times = divide_up(want, have);
    ValueId id = main_.add(Op::RESHAPE, {source.id, main_.shape({have})}, {type.dtype, {have}});
    if (times > 1)
      id = main_.add(Op::TILE, {id, main_.shape({times})}, {type.dtype, {times * have}});
    const ValueId start = main_.shape({0});
    id = main_.add(Op::SLICE, {id, start, main_.shape({want})}, {type.dtype, {want}});
    return main_.add(Op::RESHAPE, {id, main_.shape(type.shape)}, type);
  }

  bool add_use(Sketch sketch, const Known* first) {
    std::vector<std::optional<Known>> sources(sketch.inputs.size());
    const Index position = data_of(sketch).front() - sketch.inputs.data();
    if (Sketch changed = sketch; first != nullptr && take_shape(changed, position, *first))
      sketch = changed;
    for (Slot* slot : data_of(sketch)) {
      const Index i = slot - sketch.inputs.data();
      if (known_.empty() || slot->source == Slot::constant) continue;
      const Known source = i == position && first != nullptr ? *first : random_.pick(known_);
      if (!can_feed(source, slot->type)) continue;
      slot->data = repeated(source, slot->type).data;
      sources[i] = source;
    }
    const auto is_large = [](const Slot& slot) { return slot.type.shape.count() > most_elements; };
    if (std::ranges::any_of(sketch.inputs, is_large) ||
        std::ranges::any_of(sketch.outputs, is_large) || !allows_(sketch))
      return false;

    std::vector<Tensor> results;
    if (!attempt([&] { results = sketch.run(); }).empty()) {
      if (selection_ != nullptr || !random_.one_in(12)) return false;
      for (const Slot& output : sketch.outputs) results.push_back(tensor_of(output.type, {1}));
    } else if (is_dull(results.back()) && !random_.one_in(8)) {
      return false;
    }
    std::optional<Latitude> latitude = Latitude::none;
    if (selection_ != nullptr) {
      std::vector<Latitude> given(sources.size());
      std::ranges::transform(sources, given.begin(), [](const std::optional<Known>& source) {
        return source ? source->latitude : Latitude::none;
      });
      latitude = latitude_of(sketch, given, results);
    }
    if (!latitude) return false;
    add_node(sketch, sources, results, *latitude);
    return true;
  }

  void add_node(Sketch& sketch, const std::vector<std::optional<Known>>& sources,
                const std::vector<Tensor>& results, Latitude latitude) {
    std::vector<ValueId> inputs;
    for (const Slot& slot : sketch.inputs) {
      if (const std::optional<Known>& source = sources[inputs.size()]) {
        inputs.push_back(add_repetition(*source, slot.type));
      } else if (slot.source == Slot::constant || random_.one_in(selection_ == nullptr ? 2 : 3)) {
        inputs.push_back(main_.constant(slot));
      } else {
        inputs.push_back(main_.input(slot.type));
        inputs_.push_back(slot);
      }
    }
    Attributes& names = sketch.attributes;
    const std::string suffix = std::to_string(main_.region.nodes.size());
    for (const Region& region : sketch.subgraphs) {
      for (std::string* name :
           {&names.then_graph, &names.else_graph, &names.cond_graph, &names.body_graph}) {
        if (*name == region.name) *name += suffix;
      }
      subgraphs_.emplace_back(region).name += suffix;
    }
    std::vector<ValueId> outputs;
    outputs.reserve(results.size());
    for (const Tensor& result : results)
      outputs.push_back(
          known_.emplace_back(Known{result, main_.declare(result.type), latitude}).id);
    main_.connect(sketch.op, inputs, outputs, sketch.attributes);
    if (random_.one_in(8)) pass_through_variable(known_.back());
  }

  void pass_through_variable(Known& tensor) {
    const std::vector<const TypeRow*> rows = rows_of(Op::VARIABLE_WRITE, tensor.type.dtype);
    if (rows.empty() || !allows_(Sketch(Op::VARIABLE_WRITE, *rows.front()))) return;
    const ValueId variable = main_.variable(fmt::format("variable-{}", tensor.id), tensor.type);
    main_.connect(Op::VARIABLE_WRITE, {tensor.id}, {variable});
    tensor.id = main_.add(Op::VARIABLE_READ, {variable}, tensor.type);
  }

  Random& random_;
  SketchFilter allows_;
  const Selection* selection_;
  std::vector<Op> operators_;
  Op last_ = Op::UNKNOWN;
  RegionBuilder main_;
  std::vector<Region> subgraphs_;
  std::vector<Tensor> inputs_;
  std::vector<Known> known_;
  std::set<ValueId> used_;
};

}  // namespace

TestCase random_graph(Random& random, Index length, const SketchFilter& allows) {
  Grower grower(random, allows);
  while (length > 0) length -= grower.grow() ? 1 : 0;
  return grower.finish();
}

TestCase random_device_graph(Random& random, const Selection& selection) {
  constexpr Index most_operators = 30;
  constexpr Index most_attempts = 1000;
  const auto is_within = [&](const Graph& graph) {
    return check_graph(graph, {.offered = selection.offered}).diagnostics.empty();
  };
  const SketchFilter allows = [&](const Sketch& sketch) {
    return is_within(sketch.test_case().graph);
  };
  for (Index attempts = 0; attempts < most_attempts; ++attempts) {
    const Index length = random.between(2, random.pick({6, 12, 26}));
    Grower grower(random, allows, &selection);
    for (Index tries = 0; grower.operators() < length && tries < 20 * length; ++tries)
      grower.grow();
    if (grower.operators() < 2 || grower.operators() > most_operators) continue;
    TestCase test = grower.finish();
    if (is_within(test.graph)) return test;
  }
  fail(has_operators, "no graph in {} attempts", most_attempts);
}

}  // namespace tosaref
