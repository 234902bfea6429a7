// Mistakes in padding, and in the order of axes.

#include <numeric>

#include "debug/diff/device_tensors.h"
#include "debug/diff/mistakes/tampering.h"

namespace tosaref::mistakes {
namespace {

bool is_padding_operator(const LoneOperator& lone) {
  return lone.definition().takes(Role::pad_value);
}

Result kernel_flipped(LoneOperator& lone) {
  if (!lone.definition().has_window()) return none;
  const Index first_axis = first_kernel_axis(lone.definition().weight_layout);
  return with_input(lone, Role::weight, [&](const Tensor& weight) {
    Tensor flipped = weight;
    for (Index axis : range(first_axis, first_axis + weight.type.shape.rank() - 2))
      flipped = reversed(flipped, axis);
    return flipped;
  });
}

/// Takes an input's memory as if it held these axes in that order.
Result misread(LoneOperator& lone, Role role, const Shape& perms) {
  const Tensor* input = lone.find(role);
  if (input == nullptr || input->type.shape.rank() != perms.rank()) return none;
  if (is_block_scaled(input->type.dtype) && perms.back() != perms.rank() - 1) return none;
  return with_input(lone, role, [&](const Tensor& stored) {
    return Layout{"", perms}.undo(stored.data, stored.type);
  });
}

Result weights_misread(LoneOperator& lone, const Shape& perms) {
  return lone.definition().has_window() ? misread(lone, Role::weight, perms) : none;
}

/// Makes the padding part of the input, so that the operator takes it for data.
Result padded_with(LoneOperator& lone, double value) {
  if (!lone.definition().has_window() || lone.is(Operation::transposed_convolution)) return none;
  const Shape pad = lone.ask(window_of).padding();
  Tensor& input = lone[Role::data];
  Shape padding{0, 0, 0, 0};
  padding.insert(padding.begin() + 2, pad.begin(), pad.end());
  LoneOperator step(Op::PAD,
                    {input, shape_of(padding), tensor_of({input.type.dtype, {1}}, {value})},
                    {input.type}, {});
  step.derive_output_shapes();
  input = result_of(step);
  lone.set_padding(Shape(pad.size()));
  return result_of(lone);
}

Result padding_swapped(LoneOperator& lone) {
  const auto swapped = [](Shape pairs) {
    for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) std::swap(pairs[i], pairs[i + 1]);
    return pairs;
  };
  if (is_padding_operator(lone)) {
    const std::vector<double> entries = numbers_of(lone[Role::padding]);
    lone.set_entries(Role::padding, swapped({entries.begin(), entries.end()}));
  } else if (lone.definition().has_window()) {
    lone.set_padding(swapped(lone.ask(window_of).padding()));
  } else {
    return none;
  }
  return result_of(lone);
}

Result inverse_permutation(LoneOperator& lone) {
  if (!lone.has_attribute("perms")) return none;
  const Shape& perms = lone.attributes.perms;
  Shape inverse(perms.size());
  for (Index i : range(perms.rank())) inverse[perms[i]] = i;
  return Tensor{lone.outputs[0].type, transposed(lone.inputs.front(), inverse).data};
}

constexpr auto geometry_mistakes = std::to_array<Mistake>({
    {"equal if padding is counted",
     [](S& s) {
       return s.is(Operation::mean) ? padded_with(s, number_at(s["input_zp"], 0)) : none;
     },
     true},
    {"equal if padded with 0",
     [](S& s) { return is_padding_operator(s) ? without(s, Role::pad_value) : padded_with(s, 0); },
     true},
    {"equal with the padding on the other side", padding_swapped},

    {"equal with the kernel flipped", kernel_flipped},
    {"equal with the kernel's rows and columns swapped",
     [](S& s) {
       return weights_misread(s, s.definition().weight_layout == WeightLayout::HWIM
                                     ? Shape{1, 0, 2, 3}
                                     : Shape{0, 2, 1, 3});
     }},
    {"equal if the weights are read as OIHW",
     [](S& s) {
       return weights_misread(s, {0, 3, 1, 2});
     }},
    {"equal if the weights are stored as OIHW",
     [](S& s) -> Result {
       if (!s.is(Operation::convolution) || s.definition().weight_layout != WeightLayout::OHWI)
         return none;
       if (const TensorType& type = s[Role::weight].type;
           type.shape.rank() != 4 || is_block_scaled(type.dtype))
         return none;
       return with_input(s, Role::weight, [](const Tensor& weight) {
         return Tensor{weight.type, transposed(weight, {0, 3, 1, 2}).data};
       });
     }},
    reaching(Mistake::weights_with_channels_last, "equal if the weights are read as HWIO",
             [](S& s) {
               return weights_misread(s, {1, 2, 3, 0});
             }),
    {"equal if the input is read as NCHW",
     [](S& s) {
       return misread(s, Role::data, {0, 3, 1, 2});
     }},
    reaching(Mistake::any_channel, "equal if the result is written as NCHW",
             [](S& s) -> Result {
               const Shape& shape = s.outputs[0].type.shape;
               if (shape.rank() != 4 || shape.count(1, 3) == 1) return none;
               return Tensor{s.outputs[0].type, transposed(result_of(s), {0, 3, 1, 2}).data};
             }),
    reaching(Mistake::weights_with_channels_last, "equal if B is read transposed",
             [](S& s) -> Result {
               if (!s.is(Operation::matrix_product)) return none;
               Shape perms(s[Role::weight].type.shape.size());
               std::iota(perms.begin(), perms.end(), 0);
               std::swap(perms.end()[-2], perms.back());
               return misread(s, Role::weight, perms);
             }),
    {"equal with the inverse permutation", inverse_permutation},
});

}  // namespace

std::span<const Mistake> in_geometry() { return geometry_mistakes; }

}  // namespace tosaref::mistakes
