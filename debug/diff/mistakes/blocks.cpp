// Mistakes with the scales of blocks, and with the narrow types that go with them.

#include <cmath>

#include "core/planes.h"
#include "debug/diff/mistakes/tampering.h"
#include "quant/number_format.h"

namespace tosaref::mistakes {
namespace {

/// Replaces each input of the element type, or that plane of a block-scaled input.
template <class Replace>
Result with_planes(LoneOperator& lone, DType dtype, Replace replace) {
  bool has_any = false;
  const auto visit = [&](Tensor& plane) {
    if (plane.type.dtype != dtype) return;
    plane = replace(plane);
    has_any = true;
  };
  for (Tensor& input : lone.inputs) {
    if (!is_block_scaled(input.type.dtype)) {
      visit(input);
      continue;
    }
    Planes planes = split_planes(input);
    visit(planes.values);
    visit(planes.scales);
    input = join_planes(planes);
  }
  return has_any ? Result(result_of(lone)) : none;
}

template <class ScaleAt>
Result with_scales(LoneOperator& lone, ScaleAt scale_at) {
  return with_planes(lone, DType::Fp8UE8M0, [&](const Tensor& scales) {
    return made(scales.type, [&](Index i) { return scale_at(scales, i); });
  });
}

/// Reads the same bits as another type of their width.
Result read_as(LoneOperator& lone, DType stored, DType assumed) {
  return with_planes(lone, stored, [&](const Tensor& values) {
    return Tensor{{assumed, values.type.shape}, values.data};
  });
}

/// OCP's own conversion takes the scale from the largest exponent alone, and saturates the values.
Result scaled_by_exponent(LoneOperator& lone) {
  const TensorType& type = lone.outputs[0].type;
  const bool makes_blocks = lone.is(Operation::cast) &&
                            (lone.definition().gives(Role::scale) || is_block_scaled(type.dtype));
  if (!makes_blocks) return none;
  const NumberFormat format = format_of(type.dtype);
  const std::vector<double> numbers = numbers_of(lone[Role::data]);
  Planes planes;
  planes.scales = made(scale_plane(type), [&](Index block) {
    double largest = 0x1p-200;
    for (const double each : std::span(numbers).subspan(block * block_size, block_size))
      largest = std::max(largest, std::fabs(each));
    return std::isinf(largest) ? largest
                               : std::ldexp(1.0, std::ilogb(largest) - std::ilogb(format.highest));
  });
  planes.values = made(value_plane(type), [&](Index i) {
    return std::clamp(numbers[i] / number_at(planes.scales, i / block_size), format.lowest,
                      format.highest);
  });
  return is_block_scaled(type.dtype) ? join_planes(planes) : planes.values;
}

constexpr auto block_mistakes = std::to_array<Mistake>({
    {"equal if a block's scale comes from its largest exponent, and the values saturate",
     scaled_by_exponent, true},
    {"equal without the scales of the blocks",
     [](S& s) { return with_scales(s, [](const Tensor&, Index) { return 1; }); }},
    {"equal with the first scale of each row for all its blocks",
     [](S& s) {
       return with_scales(s, [](const Tensor& scales, Index i) {
         return number_at(scales, i - i % scales.type.shape.back());
       });
     }},
    {"equal if a scale's exponent has a bias of 128",
     [](S& s) {
       return with_scales(s,
                          [](const Tensor& scales, Index i) { return number_at(scales, i) / 2; });
     }},
    {"equal if the first of two fp4 inputs is read from a byte's high bits",
     [](S& s) {
       return with_planes(s, DType::Fp4E2M1, [](const Tensor& values) {
         const Index last = values.type.shape.count() - 1;
         return made(values.type,
                     [&](Index i) { return number_at(values, std::min(i ^ 1, last)); });
       });
     }},
    {"equal if fp6e2m3 is read as fp6e3m2",
     [](S& s) { return read_as(s, DType::Fp6E2M3, DType::Fp6E3M2); }},
    {"equal if fp6e3m2 is read as fp6e2m3",
     [](S& s) { return read_as(s, DType::Fp6E3M2, DType::Fp6E2M3); }},
    {"equal if fp8e4m3 is read as fp8e5m2",
     [](S& s) { return read_as(s, DType::Fp8E4M3, DType::Fp8E5M2); }},
    {"equal if fp8e5m2 is read as fp8e4m3",
     [](S& s) { return read_as(s, DType::Fp8E5M2, DType::Fp8E4M3); }},
});

}  // namespace

std::span<const Mistake> in_blocks() { return block_mistakes; }

}  // namespace tosaref::mistakes
