#include "conformance/catalogue/draw.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "quant/number_format.h"

namespace tosaref {
namespace {

using Slot = Sketch::Slot;

/// A high rank with large sizes would make a huge tensor.
constexpr Index usual_most_elements = 4096;

class Drawing {
 public:
  Drawing(Op op, const TypeRow& row, const Geometry& geometry, Random& random)
      : sketch(op, row),
        geometry_(geometry),
        random_(random),
        attributes_(sketch.attributes),
        step_(sketch.last_axis_step()) {
    choose_modes();
    for (Slot& input : sketch.inputs) {
      if (is_zero_point(input.role) && input.type.dtype == DType::Int8) {
        store_number(input, 0, static_cast<double>(choose(0, -128, 127)));
      }
    }
    lay_out();
    sketch.fit_outputs();
  }

  Sketch sketch;

 private:
  /// `plain` in a plain use, and otherwise a number between the other two.
  Index choose(Index plain, Index least, Index most) {
    return geometry_.is_plain ? plain : random_.between(least, most);
  }

  Index size() { return choose(3, geometry_.smallest, geometry_.largest); }

  Index channels() { return geometry_.has_many_channels ? random_.between(65, 140) : size(); }

  /// The size of a last axis that holds whole blocks, where there are any.
  Index last_size() { return step_ == 1 ? size() : step_ * choose(1, 1, 3); }
  Index depth() {
    return step_ == 1 ? channels() : step_ * (geometry_.has_many_channels ? 5 : choose(1, 1, 2));
  }

  Shape shape(Index rank) {
    Shape sizes(rank);
    for (Index& each : sizes) each = size();
    if (geometry_.smallest == geometry_.largest) return sizes;
    const Index most =
        std::max({usual_most_elements, 16 * geometry_.least_outputs, 16 * geometry_.largest});
    while (sizes.checked_count().value_or(most + 1) > most) *std::ranges::max_element(sizes) /= 2;
    return sizes;
  }

  /// For the first argument.
  Shape any_shape() {
    const Operator& definition = sketch.definition();
    const Ranks ranks =
        (definition.inputs.empty() ? definition.outputs : definition.inputs)[0].ranks;
    Shape sizes = shape(
        std::clamp(geometry_.rank, std::max<Index>(ranks.least, step_ > 1 ? 1 : 0), ranks.most));
    if (step_ > 1) sizes.back() = last_size();
    // A test shows DIM's result by using it as an index, which must stay below
    // Sketch::largest_entry.
    for (Index& each : sizes)
      each = sketch.is(Operation::measure) ? std::min<Index>(each, 96) : each;
    return sizes;
  }

  void set(Role role, Shape shape) { Sketch::set(sketch[role], std::move(shape)); }

  void choose_modes() {
    const bool is_second = geometry_.mode % 2 == 1;
    if (sketch.has_attribute("nan_mode"))
      attributes_.nan_mode = is_second ? NanMode::IGNORE : NanMode::PROPAGATE;
    if (sketch.has_attribute("round")) attributes_.round = is_second;
    if (sketch.has_attribute("local_bound")) attributes_.local_bound = is_second;
    if (sketch.has_attribute("allow_broadcast")) attributes_.allow_broadcast = is_second;
    if (sketch.has_attribute("inverse")) attributes_.inverse = geometry_.mode / 2 == 1;
  }

  void lay_out() {
    if (sketch.dtype() == DType::Size && !sketch.inputs.empty())
      return draw_shape_operands(sketch, geometry_, random_);
    switch (sketch.definition().family) {
      case Family::window: return pool();
      case Family::product: return product();
      case Family::transform: return transform();
      case Family::indexed: return rows();
      case Family::resampling: return resize();
      case Family::constant:
        return Sketch::set(sketch.outputs[0],
                           sketch.dtype() == DType::Size ? Shape{size()} : any_shape());
      case Family::control: return control_flow();
      case Family::custom: return dynamic_stitch();
      default:
        return sketch.definition().takes_list() ? concat() : choose_parameters(same_shapes());
    }
  }

  void choose_parameters(const Shape& input) {
    const auto takes = [&](Role role) { return sketch.definition().takes(role); };
    if (sketch.is(Operation::rescale)) return rescale(input);
    if (sketch.is(Operation::clip)) clamp_bounds();
    if (sketch.has_attribute("perms")) attributes_.perms = axis_order(input);
    if (takes(Role::shift)) product_shift();
    if (takes(Role::table)) set(Role::table, {sketch.dtype() == DType::Int8 ? 256 : 513});
    if (takes(Role::padding)) padding(input);
    if (takes(Role::new_shape)) new_shape(input);
    if (takes(Role::start)) block(input);
    if (takes(Role::multiples)) multiples(input);
  }

  /// What most operators need, and all that a new elementwise one or a new reduction does.
  Shape same_shapes() {
    Shape full = any_shape();
    if (geometry_.has_many_channels && !sketch.is(Operation::measure)) full.back() = depth();
    const bool broadcasts = geometry_.broadcasts && sketch.definition().broadcasts();
    for (Slot& input : sketch.inputs) {
      if (input.source == Slot::constant) continue;
      Shape own = full;
      for (Index& each : own) each = broadcasts && random_.one_in(2) ? 1 : each;
      Sketch::set(input, own);
    }
    for (Slot& output : sketch.outputs) output.type.shape = full;
    if (sketch.has_attribute("axis")) choose_axis(full);
    return full;
  }

  /// Blocks stay on the last axis.
  Shape axis_order(const Shape& shape) {
    if (step_ == 1) return random_.permutation(shape.rank());
    Shape order = random_.permutation(shape.rank() - 1);
    order.push_back(shape.rank() - 1);
    return order;
  }

  Index choose_axis(const Shape& shape) {
    return attributes_.axis = static_cast<int>(choose(shape.rank() - 1, 0, shape.rank() - 1));
  }

  /// Appends one axis to the attributes, and returns an input size that it slides over exactly.
  Index window(Index kernel, bool is_pool) {
    const Index stride = attributes_.stride.emplace_back(choose(1, 1, 3));
    const Index dilation = is_pool ? 1 : attributes_.dilation.emplace_back(choose(1, 1, 3));
    Index input = (size() - 1) * stride + (kernel - 1) * dilation + 1;
    for (Index side = 0; side < 2; ++side) {
      input -= attributes_.pad.emplace_back(choose(0, 0, is_pool ? kernel - 1 : kernel));
    }
    while (input < 1) input += stride;
    return input;
  }

  void pool() {
    attributes_.kernel = {choose(2, 1, 4), choose(2, 1, 4)};
    const Shape& kernel = attributes_.kernel;
    set(Role::data,
        {choose(1, 1, 2), window(kernel[0], true), window(kernel[1], true), channels()});
  }

  void product() {
    if (sketch.is(Operation::matrix_product)) return matmul();
    if (sketch.is(Operation::transposed_convolution)) return transposed_convolution();
    convolution(sketch.definition().inputs.front().ranks.least - 2);
  }

  void convolution(Index axes) {
    Shape input{choose(1, 1, 2)};
    Shape weight;
    for (Index axis = 0; axis < axes; ++axis) {
      input.push_back(window(weight.emplace_back(choose(2, 1, 3)), false));
    }
    input.push_back(weight.emplace_back(depth()));
    const bool is_depthwise = sketch.definition().weight_layout == WeightLayout::HWIM;
    const Index outputs = is_depthwise ? input.back() * weight.emplace_back(choose(1, 1, 2))
                                       : *weight.insert(weight.begin(), channels());
    convolution_operands(input, weight, outputs);
  }

  void transposed_convolution() {
    const Shape input{choose(1, 1, 2), size(), size(), depth()};
    const Shape weight{channels(), choose(2, 1, 4), choose(2, 1, 4), input.back()};
    for (const Index axis : {1, 2}) {
      const Index stride = attributes_.stride.emplace_back(choose(1, 1, 3));
      const Index kernel = weight[axis];
      const Index before = attributes_.out_pad.emplace_back(choose(0, 1 - kernel, 2));
      const Index rest = (input[axis] - 1) * stride + kernel + before;
      attributes_.out_pad.push_back(choose(0, 1 - std::min(kernel, rest), 2));
    }
    convolution_operands(input, weight, weight.front());
  }

  void convolution_operands(const Shape& input, const Shape& weight, Index output_channels) {
    set(Role::data, input);
    set(Role::weight, weight);
    set(Role::bias, {choose(1, 0, 3) == 0 ? 1 : output_channels});
    sketch[Role::weight].source = sketch[Role::bias].source = Slot::constant;
  }

  /// The operands may differ in rank, and either may have size 1 on a batch axis.
  void broadcast_matmul() {
    Shape a;
    Shape b;
    for (Index axis = 2; axis < geometry_.rank; ++axis) {
      const Index count = random_.between(2, geometry_.rank > 4 ? 2 : 3);
      a.push_back(random_.one_in(3) ? 1 : count);
      b.push_back(random_.one_in(3) ? 1 : count);
    }
    Shape& shorter = random_.one_in(2) ? a : b;
    shorter.erase(shorter.begin(), shorter.begin() + random_.between(0, shorter.rank()) / 2);
    a.insert(a.end(), {size(), depth()});
    b.insert(b.end(), {a.back(), channels()});
    if (sketch.definition().weight_layout == WeightLayout::NWC) std::swap(b.end()[-2], b.back());
    set(Role::data, a);
    set(Role::weight, b);
  }

  void matmul() {
    if (geometry_.broadcasts && sketch.definition().inputs.front().ranks.allow(2))
      return broadcast_matmul();
    const Shape a{choose(1, 1, 3), size(), depth()};
    set(Role::data, a);
    if (sketch.definition().weight_layout == WeightLayout::NCW)
      return set(Role::weight, {a[0], a[2], channels()});
    set(Role::weight, {choose(0, 0, 1) == 1 ? 1 : a[0], channels(), a[2]});
  }

  void transform() {
    const Shape sizes{size(), Index{1} << choose(1, 0, 4), Index{1} << choose(1, 0, 4)};
    for (Slot& input : sketch.inputs) Sketch::set(input, sizes);
  }

  void rows() {
    const Shape values{choose(1, 1, 3), size(), last_size()};
    Index rows_per_index = 1;
    if (const Slot* row_count = sketch.find(Role::row_count)) {
      rows_per_index = choose(1, 1, std::min<Index>(values[1], 3));
      store_number(*row_count, 0, static_cast<double>(rows_per_index));
    }
    const bool scatters = sketch.definition().takes(Role::target_index);
    const Index count = scatters ? choose(2, 1, values[1]) : size();
    Sketch::set(sketch.inputs[0], values);
    if (scatters) Sketch::set(sketch.inputs.back(), {values[0], count, values[2]});

    std::vector<double> indices;
    for (Index n = 0; n < values[0]; ++n) {
      const Shape order = random_.permutation(values[1] - rows_per_index + 1);
      for (Index w : range(count))
        indices.push_back(static_cast<double>(scatters ? order[w] : random_.pick(order)));
    }
    Sketch::set(sketch["indices"], {values[0], count}, indices);
  }

  void resize() {
    const bool is_bilinear = is_floating_point(sketch.dtype())
                                 ? geometry_.mode % 2 == 1
                                 : sketch.dtype() != sketch.outputs[0].type.dtype;
    attributes_.mode = is_bilinear ? ResizeMode::BILINEAR : ResizeMode::NEAREST;
    const Shape input{choose(1, 1, 2), size(), size(), last_size()};
    Shape scale;
    Shape offsets;
    Shape borders;
    for (const Index axis : {1, 2}) {
      // Some numerators are large, to test finely spaced positions.
      const Index n =
          scale.emplace_back(choose(1, 0, 3) == 0 ? choose(0, 9, 2048) : choose(2, 1, 8));
      const Index d = scale.emplace_back(choose(1, divide_up(n, 3), 2 * n));
      const Index end = (input[axis] - 1) * n;
      const Index offset = offsets.emplace_back(choose(0, -n, std::min(n - 1, end)));
      const Index reach = end - offset + choose(0, 0, n - 1);
      borders.push_back(reach / d * d - (end - offset));
    }
    set(Role::data, input);
    sketch.set_entries("scale", scale);
    sketch.set_entries("offset", offsets);
    sketch.set_entries("border", borders);
  }

  void concat() {
    Shape part = any_shape();
    const Index axis = choose_axis(part);
    sketch.inputs.resize(choose(2, 1, 4), sketch.inputs.front());
    for (Slot& input : sketch.inputs) {
      Sketch::set(input, part);
      part[axis] = axis == part.rank() - 1 ? last_size() : size();
    }
  }

  void control_flow() {
    const bool is_loop = sketch.is(Operation::loop);
    // The first input is the loop's counter, or the condition.
    Sketch::set(sketch.inputs[0], {}, {is_loop || geometry_.mode == 1 ? 0.0 : 1.0});
    sketch.inputs.resize(2, sketch.inputs.front());
    Sketch::set(sketch.inputs[1], any_shape());
    fit_subgraphs(sketch, geometry_.mode == 1 ? 0 : static_cast<double>(choose(3, 1, 9)));
  }

  /// The example plug-in's operator: two lists of indices, then two of rows.
  void dynamic_stitch() {
    attributes_.domain_name = "tosaref.example";
    attributes_.operator_name = "DynamicStitch";
    const Index width = size();
    sketch.inputs.resize(4, sketch.inputs.front());
    Sketch::set(sketch.inputs[0], {2}, {2, 0});
    Sketch::set(sketch.inputs[1], {1}, {1});
    Sketch::set(sketch.inputs[2], {2, width});
    Sketch::set(sketch.inputs[3], {1, width});
    sketch.inputs[0].role = sketch.inputs[1].role = Role::index;
    sketch.outputs[0].type.shape = {3, width};
  }

  void clamp_bounds() {
    const DType dtype = sketch.dtype();
    const double reach = is_floating_point(dtype) ? 2 : format_of(dtype).highest;
    std::array bounds{random_.uniform(-reach, reach), random_.uniform(-reach, reach)};
    std::ranges::sort(bounds);
    attributes_.min_val = element_bytes(dtype, bounds[0]);
    attributes_.max_val = element_bytes(dtype, bounds[1]);
  }

  void product_shift() {
    if (geometry_.mode == 0 || sketch.dtype() != DType::Int32) return;
    store_number(sketch["shift"], 0, static_cast<double>(random_.between(1, 40)));
  }

  void padding(const Shape& input) {
    Shape amounts(2 * input.size());
    for (Index& each : amounts) each = choose(1, 0, input.rank() > 4 ? 1 : 3);
    sketch.set_entries("padding", amounts);
  }

  /// Shuffles the axes, and joins two of them.
  void new_shape(const Shape& input) {
    Shape sizes;
    for (const Index axis : axis_order(input)) sizes.push_back(input[axis]);
    if (sizes.rank() > 1 && choose(1, 0, 1) == 1) {
      sizes[1] *= sizes[0];
      sizes.erase(sizes.begin());
    } else if (sizes.rank() < level_8k.max_rank) {
      sizes.push_back(step_);
      if (step_ > 1) sizes.end()[-2] /= step_;
    }
    sketch.set_entries(Role::new_shape, sizes);
  }

  void block(const Shape& input) {
    Shape start;
    Shape sizes;
    for (Index axis : range(input.rank())) {
      const Index step = axis == input.rank() - 1 ? step_ : 1;
      const Index whole = input[axis] / step;
      const Index part = choose(std::min<Index>(2, whole), divide_up(whole, 3), whole);
      sizes.push_back(part * step);
      start.push_back(choose(0, 0, whole - part) * step);
    }
    sketch.set_entries("start", start);
    sketch.set_entries("size", sizes);
  }

  void multiples(const Shape& input) {
    Shape counts(input.size());
    for (Index& each : counts) each = choose(2, 1, input.rank() > 3 ? 2 : 3);
    sketch.set_entries("multiples", counts);
  }

  void rescale(const Shape& input) {
    const int input_bits = bit_width(sketch.dtype());
    const int output_bits = bit_width(sketch.outputs[0].type.dtype);
    constexpr std::array roundings{Rounding::SINGLE_ROUND, Rounding::DOUBLE_ROUND,
                                   Rounding::INEXACT_ROUND};
    attributes_.rounding_mode =
        roundings[input_bits == 48 ? geometry_.mode % 2 * 2 : geometry_.mode % 3];
    attributes_.scale32 = input_bits < 48 && (attributes_.rounding_mode == Rounding::DOUBLE_ROUND ||
                                              choose(1, 0, 2) > 0);
    attributes_.per_channel = !input.empty() && choose(0, 0, 1) == 1;

    const Index unsigned_side = std::max(input_bits, output_bits) <= 16 ? choose(0, 0, 2) : 0;
    attributes_.input_unsigned = unsigned_side == 1;
    attributes_.output_unsigned = unsigned_side == 2;
    if (unsigned_side > 0) {
      const Slot& zero_point = sketch[unsigned_side == 1 ? "input_zp" : "output_zp"];
      if (zero_point.type.dtype == DType::Int16)
        store_number(zero_point, 0, random_.pick({0, 32768}));
    }

    // The scale roughly maps the input's range onto the output's, so that only some results clip.
    const int multiplier_bits = attributes_.scale32 ? 31 : 15;
    const Index shift = multiplier_bits + input_bits - output_bits;
    const Shape channels{attributes_.per_channel ? input.back() : 1};
    sketch["multiplier"].type.dtype = attributes_.scale32 ? DType::Int32 : DType::Int16;
    set(Role::multiplier, channels);
    set(Role::shift, channels);
    const Index top = Index{1} << multiplier_bits;
    fill_with(sketch["multiplier"], [&](Index) { return choose(top / 2, top / 2, top - 1); });
    fill_with(sketch["shift"], [&](Index) {
      return std::clamp<Index>(choose(multiplier_bits, shift - 2, shift + 3), 10, 62);
    });
  }

  const Geometry& geometry_;
  Random& random_;
  Attributes& attributes_;
  Index step_;
};

}  // namespace

Index mode_count(Op op, const TypeRow& row) {
  const Sketch sketch(op, row);
  const DType dtype = sketch.dtype();
  if (sketch.has_attribute("rounding_mode")) return dtype == DType::Int48 ? 2 : 3;
  if (sketch.has_attribute("inverse")) return 4;
  const bool has_float_modes = sketch.has_attribute("nan_mode") ||
                               (sketch.has_attribute("mode") && !is_block_scaled(dtype)) ||
                               sketch.has_attribute("local_bound");
  const bool has_two =
      (has_float_modes && is_floating_point(dtype)) || sketch.has_attribute("round") ||
      (sketch.definition().takes(Role::shift) && dtype == DType::Int32) ||
      (dtype == DType::Size && sketch.is(Family::shape)) || sketch.is(Family::control);
  return has_two ? 2 : 1;
}

Sketch draw(Op op, const TypeRow& row, Geometry geometry, Random& random) {
  while (true) {
    Sketch sketch = Drawing(op, row, geometry, random).sketch;
    const auto& results = sketch.outputs.empty() ? sketch.inputs : sketch.outputs;
    // Some operators have a size of their own, which no geometry changes.
    const bool may_grow = !sketch.is(Family::custom) && results.back().type.dtype != DType::Size;
    const auto is_large = [&](const Slot& result) {
      return result.type.shape.count() >= geometry.least_outputs;
    };
    if (!may_grow || std::ranges::any_of(results, is_large)) return sketch;
    geometry.rank = std::max<Index>(geometry.rank, sketch.has_attribute("axis") ? 3 : 2);
    ++geometry.smallest;
    geometry.largest += 2;
  }
}

}  // namespace tosaref
