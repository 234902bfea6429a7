#include <algorithm>
#include <cmath>

#include "conformance/catalogue/assembly.h"
#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "quant/flushing.h"
#include "quant/number_format.h"
#include "quant/special_values.h"

namespace tosaref {
namespace {

/// Builds chains of operators on special values of one type.
class Chains : public Assembly {
 public:
  Chains(DType dtype, Random& random) : dtype(dtype), random(random) {}

  /// No subnormals, which a device may flush.
  ValueId special(const Shape& shape, bool has_nan = true) {
    std::vector<double> values = special_values(dtype);
    if (!has_nan) std::erase_if(values, [](double value) { return std::isnan(value); });
    const Tensor tensor = Tensor::allocate({dtype, shape});
    fill_with(tensor, [&, first = random.between(0, 99)](Index i) {
      return values[(first + i) % values.size()];
    });
    flush_subnormals(tensor);
    return input(tensor);
  }

  ValueId then(Op op, const std::vector<ValueId>& inputs, Attributes attributes = {},
               DType result = DType::Unknown) {
    std::vector<Tensor> operands(inputs.size());
    std::ranges::transform(inputs, operands.begin(), [&](ValueId id) {
      return Tensor{main.type(id), main.region.values[id].data};
    });
    LoneOperator lone(op, operands,
                      {{result == DType::Unknown ? main.type(inputs.back()).dtype : result}},
                      std::move(attributes));
    if (lone.outputs[0].type.dtype == DType::Size) lone.outputs[0].type.dtype = dtype;
    lone.derive_output_shapes();
    return add(lone, inputs);
  }

  ValueId scalar(double value) { return main.constant(tensor_of({dtype, {1}}, {value})); }
  ValueId transpose(ValueId x, Shape perms) {
    return then(Op::TRANSPOSE, {x}, {.perms = std::move(perms)});
  }
  ValueId reshape(ValueId x, const Shape& shape) {
    return then(Op::RESHAPE, {x, main.shape(shape)});
  }
  ValueId tile(ValueId x, const Shape& multiples) {
    return then(Op::TILE, {x, main.shape(multiples)});
  }

  ValueId slice(ValueId x, const Shape& start, const Shape& size) {
    return then(Op::SLICE, {x, main.shape(start), main.shape(size)});
  }

  ValueId pad(ValueId x, const Shape& padding, double value) {
    return then(Op::PAD, {x, main.shape(padding), scalar(value)});
  }

  ValueId clamp(ValueId x, double least, double most, NanMode mode) {
    return then(Op::CLAMP, {x},
                {.min_val = element_bytes(dtype, least),
                 .max_val = element_bytes(dtype, most),
                 .nan_mode = mode});
  }

  [[nodiscard]] std::vector<NanMode> nan_modes() const {
    if (!is_floating_point(dtype)) return {NanMode::PROPAGATE};
    return {NanMode::PROPAGATE, NanMode::IGNORE};
  }

  const DType dtype;
  Random& random;
};

void transposes(Chains& c) {
  for (const Shape& shape : {Shape{2, 3, 4}, Shape{3, 3, 3}, Shape{1, 5, 1, 4}}) {
    const ValueId x = c.special(shape);
    for (Index uses = 0; uses < 3; ++uses) {
      const ValueId once = c.transpose(x, c.random.permutation(shape.rank()));
      c.show(c.transpose(once, c.random.permutation(shape.rank())));
    }
  }
  const ValueId x = c.special({2, 3, 4});
  c.show(c.transpose(c.transpose(x, {1, 2, 0}), {2, 0, 1}));
  c.show(c.transpose(c.reshape(c.transpose(x, {2, 0, 1}), {4, 6}), {1, 0}));
  c.show(c.transpose(c.then(Op::REVERSE, {c.transpose(x, {1, 2, 0})}, {.axis = 1}), {2, 0, 1}));
}

void reshapes(Chains& c) {
  const ValueId x = c.special({2, 3, 4});
  c.show(c.reshape(c.reshape(x, {6, 4}), {4, 3, 2}));
  c.show(c.reshape(c.reshape(x, {24}), {2, 3, 4}));
  c.show(c.reshape(c.transpose(c.reshape(x, {1, 6, 1, 4}), {2, 1, 0, 3}), {4, 6}));
  c.show(c.reshape(c.reshape(c.slice(x, {1, 1, 1}, {1, 1, 1}), {}), {1, 1}));
}

void reversals(Chains& c) {
  const ValueId x = c.special({4, 1, 6});
  for (const int axis : {0, 1, 2})
    c.show(c.then(Op::REVERSE, {c.then(Op::REVERSE, {x}, {.axis = 2})}, {.axis = axis}));
}

void slices_of_concat(Chains& c) {
  const std::vector parts{c.special({3, 2}), c.special({3, 4}), c.special({3, 3})};
  const ValueId whole = c.then(Op::CONCAT, parts, {.axis = 1});
  for (const auto& [first, size] :
       {std::pair(0, 2), {2, 4}, {3, 2}, {1, 3}, {5, 4}, {6, 3}, {1, 7}})
    c.show(c.slice(whole, {1, first}, {2, size}));
  c.show(c.then(Op::CONCAT, {parts[0], whole, parts[0]}, {.axis = 1}));
  c.show(c.then(Op::CONCAT, {whole, whole}, {.axis = 0}));
}

void slices_of_pads(Chains& c) {
  const ValueId x = c.special({3, 4});
  // Each has a PAD of its own, since a compiler may rewrite only one with a single user.
  for (const auto& [first, size] : {std::pair(0, 2), {1, 3}, {2, 4}, {3, 2}, {4, 4}, {7, 2}})
    c.show(c.slice(c.pad(x, {1, 0, 2, 3}, 1), {0, first}, {3, size}));
  c.show(c.pad(c.pad(x, {0, 1, 1, 0}, 1), {1, 0, 1, 1}, 0));
  c.show(c.slice(c.slice(x, {1, 1}, {2, 3}), {1, 1}, {1, 2}));
  c.show(c.slice(c.tile(x, {2, 2}), {2, 3}, {3, 4}));
  c.show(c.tile(c.tile(c.pad(x, {0, 0, 0, 0}, 1), {1, 2}), {2, 1}));
}

void clamps(Chains& c) {
  const ValueId x = c.special({25});
  const NumberFormat format = format_of(c.dtype);
  for (const NanMode first : c.nan_modes()) {
    // Inside the first range, around it, across one end, at one end, and apart from it.
    for (const auto& [least, most] : {std::pair(1, 2), {-9, 9}, {2, 9}, {3, 9}, {5, 9}, {-9, -5}}) {
      for (const NanMode second : c.nan_modes())
        c.show(c.clamp(c.clamp(x, -2, 3, first), least, most, second));
    }
    c.show(c.clamp(x, format.lowest, format.highest, first));
    if (format.has_infinity) c.show(c.clamp(x, -INFINITY, INFINITY, first));
  }
}

void maxima_and_minima(Chains& c) {
  const ValueId x = c.special({25});
  for (const NanMode first : c.nan_modes()) {
    for (const NanMode second : c.nan_modes()) {
      for (const double most : {3, -5}) {
        const ValueId raised = c.then(Op::MAXIMUM, {x, c.scalar(-2)}, {.nan_mode = first});
        c.show(c.then(Op::MINIMUM, {raised, c.scalar(most)}, {.nan_mode = second}));
      }
    }
  }
}

void selections(Chains& c) {
  const ValueId a = c.special({25});
  const ValueId b = c.special({25});
  for (const Op comparison : {Op::GREATER, Op::GREATER_EQUAL, Op::EQUAL}) {
    const ValueId condition = c.then(comparison, {a, b}, {}, DType::Bool);
    c.show(c.then(Op::SELECT, {condition, a, b}));
    c.show(c.then(Op::SELECT, {c.then(Op::LOGICAL_NOT, {condition}), a, b}));
  }
  // A comparison with a constant, and that constant: a CLAMP, but for NaN.
  const ValueId limit = c.scalar(1);
  c.show(c.then(Op::SELECT, {c.then(Op::GREATER_EQUAL, {a, limit}, {}, DType::Bool), a, limit}));
  c.show(c.then(Op::SELECT, {c.then(Op::GREATER_EQUAL, {a, limit}, {}, DType::Bool), limit, a}));
}

/// There and back, through each type that the same device has.
void cast_chains(Chains& c, Features needs) {
  const std::vector<TypeRow>& rows = find_operator(Op::CAST)->rows;
  const auto casts = [&](DType from, DType to) {
    return std::ranges::any_of(rows, [&](const TypeRow& row) {
      return row.types[0] == from && row.types[1] == to && unmet(row.needs, needs).empty();
    });
  };
  for (const DType middle :
       {DType::Bool, DType::Int8, DType::Int16, DType::Int32, DType::Fp16, DType::Fp32}) {
    if (!casts(c.dtype, middle) || !casts(middle, c.dtype)) continue;
    // A float may skip a rounding, so only its way through an integer or a wider type is fixed.
    if (is_floating_point(middle) && bit_width(middle) <= bit_width(c.dtype)) continue;
    const ValueId x = c.special({25}, /*has_nan=*/is_floating_point(middle));
    c.show(c.then(Op::CAST, {c.then(Op::CAST, {x}, {}, middle)}, {}, c.dtype));
  }
}

/// A compiler may move a PAD into the window's own padding, if its value is the right one.
TestCase pads_into_window(Op op, const TypeRow& row, Random& random) {
  Chains c(row.types.front(), random);
  const NumberFormat format = format_of(c.dtype);
  for (Index use : range(6)) {
    Sketch sketch =
        draw(op, row, {.smallest = 4, .largest = 5, .mode = use % mode_count(op, row)}, random);
    fill(sketch, Pattern::random, random);
    keep_unambiguous(sketch);
    keep_predictable(sketch);
    const Sketch::Slot* zero_point = sketch.find(Role::input_zero_point);
    const double neutral = zero_point != nullptr ? number_at(*zero_point, 0) : format.lowest;
    Shape inner = sketch.inputs[0].type.shape;
    Shape padding(2 * inner.size());
    for (Index axis : range(1, inner.rank() - 1)) {
      for (Index side : range(2))
        inner[axis] -= padding[2 * axis + side] =
            random.between(0, std::min<Index>(inner[axis] - 1, 2));
    }
    const ValueId x = zero_point == nullptr
                          ? c.special(inner)
                          : c.input(tensor_of({c.dtype, inner}, numbers_of(sketch.inputs[0])));
    c.show(c.add(sketch, {c.pad(x, padding, use < 2 ? neutral : use < 4 ? 0 : 1)}));
  }
  return c.test();
}

struct Chain {
  std::string_view name;
  Op op;  ///< the test is filed under it, and made for each of its rows
  void (*build)(Chains&);
};

}  // namespace

void add_pattern_recipes(std::vector<Recipe>& recipes) {
  const auto for_each_row = [&](Op op, std::string_view name, auto make) {
    std::vector<DType> seen;
    for (const TypeRow& row : find_operator(op)->rows) {
      const DType dtype = row.types.front();
      if (needs_draft(row.needs) || row.versions.is_removed() ||
          std::ranges::count(seen, dtype) > 0)
        continue;
      seen.push_back(dtype);
      recipes.push_back({.name = fmt::format("{}_{}_{}", lower_case(to_string(op)), dtype, name),
                         .op = op,
                         .make = [make, &row](Random& random) { return make(row, random); },
                         .needs = row.needs,
                         .tests_rewrites = true});
    }
  };
  for (const Chain chain : {Chain{"chains", Op::TRANSPOSE, transposes},
                            {"chains", Op::RESHAPE, reshapes},
                            {"chains", Op::REVERSE, reversals},
                            {"of_concat", Op::SLICE, slices_of_concat},
                            {"of_pads", Op::SLICE, slices_of_pads},
                            {"chains", Op::CLAMP, clamps},
                            {"of_maximum", Op::MINIMUM, maxima_and_minima},
                            {"selects", Op::GREATER, selections}}) {
    for_each_row(chain.op, chain.name, [chain](const TypeRow& row, Random& random) {
      Chains chains(row.types.front(), random);
      chain.build(chains);
      return chains.test();
    });
  }
  for_each_row(Op::CAST, "chains", [](const TypeRow& row, Random& random) {
    Chains chains(row.types.front(), random);
    cast_chains(chains, implied_by(row.needs) | row.needs);
    return chains.test();
  });
  for (const Op op : {Op::CONV2D, Op::DEPTHWISE_CONV2D, Op::CONV3D, Op::AVG_POOL2D, Op::MAX_POOL2D})
    for_each_row(op, "after_pad", [op](const TypeRow& row, Random& random) {
      return pads_into_window(op, row, random);
    });
}

}  // namespace tosaref
