// The limits of pools, convolutions, transforms and RESIZE. Each edit works along the height.

#include "conformance/catalogue/boundary.h"

namespace tosaref {
namespace {

constexpr Index max_kernel = level_8k.max_kernel;

void resize_axis(Sketch::Slot& slot, Index axis, Index size) {
  Shape shape = slot.type.shape;
  shape[axis] = size;
  Sketch::set(slot, shape);
}

Shape& padding_of(Sketch& sketch) {
  return sketch.is(Operation::transposed_convolution) ? sketch.attributes.out_pad
                                                      : sketch.attributes.pad;
}

void set_kernel(Sketch& sketch, Index size) {
  if (Sketch::Slot* weight = sketch.find(Role::weight)) {
    resize_axis(*weight, first_kernel_axis(sketch.definition().weight_layout), size);
  } else {
    sketch.attributes.kernel[0] = size;
  }
}

/// One channel and one window across, so that a tall tensor stays small.
void make_thin(Sketch& sketch, Index height) {
  Shape input(sketch[Role::data].type.shape.size(), 2);
  input.front() = 1;
  input.back() = sketch.last_axis_step();
  input[1] = height;
  Sketch::set(sketch[Role::data], input, {1, 0, 0, -1, 0, 0, 0});
  if (Sketch::Slot* weight = sketch.find(Role::weight)) {
    Shape sizes(input.size(), 2);
    sizes[sketch.definition().weight_layout == WeightLayout::HWIM ? 2 : 0] = 1;
    sizes.back() = input.back();
    Sketch::set(*weight, sizes);
    Sketch::set(sketch[Role::bias], {1});
  }
}

void largest_kernel(Sketch& sketch, Index over) {
  const bool is_transposed = sketch.is(Operation::transposed_convolution);
  make_thin(sketch, is_transposed ? 1 : max_kernel + over);
  if (is_transposed) sketch.attributes.out_pad[0] = 2 - max_kernel;  // keeps the output small
  set_kernel(sketch, max_kernel + over);
}

void largest_dilation(Sketch& sketch, Index over) {
  sketch.attributes.dilation[0] = max_kernel / 2 + over;
  make_thin(sketch, sketch.attributes.dilation[0] + 1);
}

void largest_stride(Sketch& sketch, Index over) {
  sketch.attributes.stride[0] = level_8k.max_stride + over;
  make_thin(sketch,
            2 + (sketch.is(Operation::transposed_convolution) ? 0 : sketch.attributes.stride[0]));
}

void largest_padding(Sketch& sketch, Index over) {
  make_thin(sketch, 2);
  padding_of(sketch)[0] = max_kernel + over;
  if (sketch.attributes.kernel.empty()) return;
  // A pool's padding is less than its kernel, so this limit comes only with the kernel's.
  set_kernel(sketch, max_kernel + 2 * over);
  padding_of(sketch)[0] = max_kernel - 1 + 2 * over;
}

void set_resize(Sketch& sketch, Index height, Index n, Index d, Index offset = 0,
                Index border = 0) {
  Sketch::set(sketch[Role::data], {1, height, 2, 1}, {1, 5, -3});
  sketch.set_entries("scale", {n, d, 1, 1});
  sketch.set_entries("offset", {offset, 0});
  sketch.set_entries("border", {border, 0});
}

void set_transform(Sketch& sketch, const Shape& shape) {
  for (Sketch::Slot& input : sketch.inputs) Sketch::set(input, shape, {1, -1, 2});
}

}  // namespace

const std::vector<Boundary>& window_boundaries() {
  using S = Sketch;
  static const std::vector<Boundary> table{
      {"kernel_positive", [](S& s, Index over) { set_kernel(s, 1 - over); }},
      {"stride_positive", [](S& s, Index over) { s.attributes.stride[0] = 1 - over; }},
      {"dilation_positive", [](S& s, Index over) { s.attributes.dilation[0] = 1 - over; }},
      {"pad_not_negative", [](S& s, Index over) { s.attributes.pad[0] = -over; }},
      {"pad_not_negative", [](S& s, Index over) { s.attributes.pad.back() = -over; }},
      {"pad_within_kernel", [](S& s, Index over) { s.attributes.pad[0] = 1 + over; }},
      {"pad_within_kernel", [](S& s, Index over) { s.attributes.pad[3] = 1 + over; }},
      {"crop_within_kernel", [](S& s, Index over) { s.attributes.out_pad[0] = -1 - over; }},
      {"stride_divides",
       [](S& s, Index over) {
         s.attributes.stride[0] = 2;
         s.attributes.pad[0] = over;
       }},
      {"kernel_within_level", largest_kernel},
      {"kernel_within_level", largest_dilation, any_with<Operation::convolution>},
      {"stride_within_level", largest_stride},
      {"pad_within_level", largest_padding},
      {"channels_match",
       [](S& s, Index over) {
         const Shape shape = s[Role::data].type.shape;
         resize_axis(s[Role::data], shape.rank() - 1, shape.back() + over * s.last_axis_step());
       }},
      {"bias_length", [](S& s, Index over) { S::set(s[Role::bias], {1 + over}); }},

      {"size_is_power_of_two",
       [](S& s, Index over) {
         set_transform(s, {1, 2 + over, 2});
       }},
      {"size_within_level",
       [](S& s, Index over) {
         set_transform(s, {1, max_kernel << over, 1});
       }},
      {"parts_match", [](S& s, Index over) { resize_axis(s["input_imag"], 0, 3 + over); }},

      {"entry_counts", [](S& s, Index over) { s.set_entries("offset", Shape(2 + over)); },
       any_with<Family::resampling>},
      {"mode_matches_types",
       [](S& s, Index over) {
         s.attributes.mode = over == 1 ? ResizeMode::NEAREST : ResizeMode::BILINEAR;
       },
       {},
       {DType::Int8, DType::Int32}},
      {"size_below_16384", [](S& s, Index over) { set_resize(s, 16383 + over, 1, 1); }},
      {"size_below_16384", [](S& s, Index over) { set_resize(s, 8192, 2, 1, 0, over); }},
      {"scale_positive", [](S& s, Index over) { set_resize(s, 3, 1 - over, 1); }},
      {"scale_positive", [](S& s, Index over) { set_resize(s, 3, 1, 1 - over); }},
      {"numerator_within_2048",
       [](S& s, Index over) { set_resize(s, 3, 2048 + over, 2048 + over); }},
      {"downscale_below_16", [](S& s, Index over) { set_resize(s, 16 + over, 1, 15 + over); }},
      {"offset_in_range", [](S& s, Index over) { set_resize(s, 3, 2, 1, -2 - over); }},
      {"offset_in_range", [](S& s, Index over) { set_resize(s, 20, 2, 1, 31 + over); }},
      {"border_in_range", [](S& s, Index over) { set_resize(s, 20, 2, 1, 0, -32 - over); }},
      {"border_in_range", [](S& s, Index over) { set_resize(s, 3, 2, 1, 0, 1 + over); }},
      {"denominator_divides", [](S& s, Index over) { set_resize(s, 3, 3, 2, 0, over); }},
      {"scale_within_level",
       [](S& s, Index over) { set_resize(s, 2, level_8k.max_scale + over, 1); }},
  };
  return table;
}

}  // namespace tosaref
