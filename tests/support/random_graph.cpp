#include "tests/support/random_graph.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "core/planes.h"
#include "core/region_builder.h"
#include "reference_model/check/check.h"
#include "schema/tensor/packing.h"

namespace tosaref::testing {
namespace {

using enum Op;
using Slot = Sketch::Slot;

constexpr Index most_elements = 20'000;

/// A tensor of the graph, with the values that it will have.
struct Known : Tensor {
  ValueId id;
};

std::vector<const TypeRow*> rows_taking(Op op, DType dtype) {
  std::vector<const TypeRow*> rows;
  for (const TypeRow& row : find_operator(op)->rows) {
    if (row.types.front() == dtype) rows.push_back(&row);
  }
  return rows;
}

bool computes_tensors(Op op) {
  const Sketch sketch(op, find_operator(op)->rows.front());
  return op != CUSTOM && op != VARIABLE_READ && !sketch.inputs.empty() && !sketch.outputs.empty() &&
         sketch.outputs[0].type.dtype != DType::Size && sketch.outputs[0].source != Slot::variable;
}

/// Whatever follows such a tensor would test little.
bool is_dull(const Tensor& tensor) {
  const std::vector<double> numbers = numbers_of(tensor);
  return std::ranges::all_of(numbers, [&](double x) { return x == numbers[0] || std::isnan(x); });
}

class Grower {
 public:
  Grower(Random& random, const SketchFilter& allows) : random_(random), allows_(allows) {}

  /// Returns whether it has added an operator.
  bool grow() {
    static const std::vector<Op> operators = [] {
      std::vector<Op> all = all_operators();
      std::erase_if(all, std::not_fn(computes_tensors));
      return all;
    }();
    const Op op = random_.pick(operators);
    const std::vector<TypeRow>& all_rows = find_operator(op)->rows;
    if (known_.empty() || random_.one_in(24))
      return add_use(drawn(op, all_rows[random_.between(0, std::ssize(all_rows) - 1)], 3), nullptr);
    const Known source = random_.one_in(3) ? random_.pick(known_) : known_.back();
    const std::vector<const TypeRow*> rows = rows_taking(op, source.type.dtype);
    return !rows.empty() &&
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

  [[nodiscard]] static bool can_feed(const Known& source, const TensorType& wanted) {
    const DType dtype = wanted.dtype;
    return source.type == wanted ||
           (source.type.dtype == dtype && !is_block_scaled(dtype) && !is_packed_in_rows(dtype) &&
            !rows_taking(TILE, dtype).empty());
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
    ValueId id = main_.add(RESHAPE, {source.id, main_.shape({have})}, {type.dtype, {have}});
    if (times > 1) id = main_.add(TILE, {id, main_.shape({times})}, {type.dtype, {times * have}});
    const ValueId start = main_.shape({0});
    id = main_.add(SLICE, {id, start, main_.shape({want})}, {type.dtype, {want}});
    return main_.add(RESHAPE, {id, main_.shape(type.shape)}, type);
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
      if (!random_.one_in(12)) return false;
      for (const Slot& output : sketch.outputs) results.push_back(tensor_of(output.type, {1}));
    } else if (is_dull(results.back()) && !random_.one_in(8)) {
      return false;
    }
    add_node(sketch, sources, results);
    return true;
  }

  void add_node(Sketch& sketch, const std::vector<std::optional<Known>>& sources,
                const std::vector<Tensor>& results) {
    std::vector<ValueId> inputs;
    for (const Slot& slot : sketch.inputs) {
      if (const std::optional<Known>& source = sources[inputs.size()]) {
        inputs.push_back(add_repetition(*source, slot.type));
      } else if (slot.source == Slot::constant || random_.one_in(2)) {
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
      outputs.push_back(known_.emplace_back(Known{result, main_.declare(result.type)}).id);
    main_.connect(sketch.op, inputs, outputs, sketch.attributes);
    if (random_.one_in(8)) pass_through_variable(known_.back());
  }

  void pass_through_variable(Known& tensor) {
    const std::vector<const TypeRow*> rows = rows_taking(VARIABLE_WRITE, tensor.type.dtype);
    if (rows.empty() || !allows_(Sketch(VARIABLE_WRITE, *rows.front()))) return;
    const ValueId variable = main_.variable(fmt::format("variable-{}", tensor.id), tensor.type);
    main_.connect(VARIABLE_WRITE, {tensor.id}, {variable});
    tensor.id = main_.add(VARIABLE_READ, {variable}, tensor.type);
  }

  Random& random_;
  const SketchFilter& allows_;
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

}  // namespace tosaref::testing
