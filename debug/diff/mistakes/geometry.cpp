// Mistakes in padding, and in the order of axes.

#include "debug/diff/device_tensors.h"
#include "debug/diff/mistakes/tampering.h"

namespace tosaref::mistakes {
namespace {

Result kernel_flipped(Sketch& sketch) {
  const Index first_axis = sketch.op == DEPTHWISE_CONV2D ? 0 : 1;
  return with_input(sketch, {"weight"}, [&](const Tensor& weight) {
    const Shape& shape = weight.type.shape;
    return made(weight.type, [&](Index i) {
      Shape index = shape.index_of(i);
      for (Index axis : range(first_axis, first_axis + shape.rank() - 2))
        index[axis] = shape[axis] - 1 - index[axis];
      return number_at(weight, shape.offset_of(index));
    });
  });
}

/// Takes an input's memory as if it held these axes in that order.
Result misread(Sketch& sketch, std::string_view name, const Shape& perms) {
  const Tensor* input = sketch.find(name);
  if (input == nullptr || input->type.shape.rank() != perms.rank()) return none;
  if (is_block_scaled(input->type.dtype) && perms.back() != perms.rank() - 1) return none;
  return with_input(sketch, {name}, [&](const Tensor& stored) {
    return Layout{"", perms}.undo(stored.data, stored.type);
  });
}

/// Turns an adaptive pool into the pool that has the same window in its attributes.
void use_attributes(Sketch& sketch) {
  if (sketch.op != AVG_POOL2D_ADAPTIVE && sketch.op != MAX_POOL2D_ADAPTIVE) return;
  const auto entries = [&](std::string_view name) {
    const std::vector<double> numbers = numbers_of(sketch[name]);
    return Shape(numbers.begin(), numbers.end());
  };
  sketch.attributes.kernel = entries("kernel");
  sketch.attributes.stride = entries("stride");
  sketch.attributes.pad = entries("pad");
  std::erase_if(sketch.inputs, [](const Tensor& each) { return each.type.dtype == DType::Size; });
  sketch.attribute_table = sketch.op = sketch.op == AVG_POOL2D_ADAPTIVE ? AVG_POOL2D : MAX_POOL2D;
}

/// Makes the padding part of the input, so that the operator takes it for data.
Result padded_with(Sketch& sketch, double value) {
  use_attributes(sketch);
  if (!sketch.has_attribute("pad")) return none;
  Shape& pad = sketch.attributes.pad;
  Tensor& input = sketch["input"];
  Shape padding{0, 0, 0, 0};
  padding.insert(padding.begin() + 2, pad.begin(), pad.end());
  Sketch step(PAD, {input, shape_of(padding), tensor_of({input.type.dtype, {1}}, {value})},
              {input.type}, {});
  step.fit_outputs();
  input = result_of(step);
  pad = Shape(pad.size());
  return result_of(sketch);
}

Result padding_swapped(Sketch& sketch) {
  use_attributes(sketch);
  const auto swapped = [](Shape pairs) {
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) std::swap(pairs[i], pairs[i + 1]);
    return pairs;
  };
  if (sketch.op == PAD) {
    const std::vector<double> entries = numbers_of(sketch["padding"]);
    sketch.set_entries("padding", swapped({entries.begin(), entries.end()}));
  } else if (sketch.has_attribute("pad") || sketch.has_attribute("out_pad")) {
    sketch.attributes.pad = swapped(sketch.attributes.pad);
    sketch.attributes.out_pad = swapped(sketch.attributes.out_pad);
  } else {
    return none;
  }
  return result_of(sketch);
}

Result inverse_permutation(Sketch& sketch) {
  if (sketch.op != TRANSPOSE) return none;
  const Shape& perms = sketch.attributes.perms;
  Shape inverse(perms.size());
  for (Index i : range(perms.rank())) inverse[perms[i]] = i;
  return Tensor{sketch.outputs[0].type, transposed(sketch.inputs.front(), inverse).data};
}

constexpr auto all = std::to_array<Mistake>({
    {"equal if padding is counted",
     [](S& s) {
       use_attributes(s);
       return s.op == AVG_POOL2D ? padded_with(s, number_at(s["input_zp"], 0)) : none;
     },
     true},
    {"equal if padded with 0",
     [](S& s) { return s.op == PAD ? without(s, {"pad_const"}) : padded_with(s, 0); }, true},
    {"equal with the padding on the other side", padding_swapped},

    {"equal with the kernel flipped", kernel_flipped},
    {"equal with the kernel's rows and columns swapped",
     [](S& s) {
       return misread(s, "weight",
                      s.op == DEPTHWISE_CONV2D ? Shape{1, 0, 2, 3} : Shape{0, 2, 1, 3});
     }},
    {"equal if the weights are read as OIHW",
     [](S& s) {
       return misread(s, "weight", {0, 3, 1, 2});
     }},
    {"equal if the weights are stored as OIHW",
     [](S& s) -> Result {
       if (s.op != CONV2D || is_block_scaled(s["weight"].type.dtype)) return none;
       return with_input(s, {"weight"}, [](const Tensor& weight) {
         return Tensor{weight.type, transposed(weight, {0, 3, 1, 2}).data};
       });
     }},
    {"equal if the weights are read as HWIO",
     [](S& s) {
       return misread(s, "weight", {1, 2, 3, 0});
     }},
    {"equal if the input is read as NCHW",
     [](S& s) {
       return misread(s, "input", {0, 3, 1, 2});
     }},
    {"equal if the result is written as NCHW",
     [](S& s) -> Result {
       if (s.outputs[0].type.shape.rank() != 4) return none;
       return Tensor{s.outputs[0].type, transposed(result_of(s), {0, 3, 1, 2}).data};
     }},
    {"equal if B is read transposed",
     [](S& s) {
       return misread(s, "B", {0, 2, 1});
     }},
    {"equal with the inverse permutation", inverse_permutation},
});

}  // namespace

std::span<const Mistake> in_geometry() { return all; }

}  // namespace tosaref::mistakes
