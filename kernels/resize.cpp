// RESIZE, with the place of each output row and column worked out once.

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "quant/element.h"

namespace tosaref::kernels {
namespace {

using simd::Sample;

/// For NEAREST, the first neighbour of each sample is the nearest one.
std::vector<Sample> samples_along(const RegionView& view, const Node& node, Index axis) {
  const auto& [dtype, input] = view.input(node, 0);
  const GridAxis grid = std::get<Grid>(view.view_of(node))[axis];
  const Index n = grid.numerator;
  const Index step = input.count(axis + 2, input.rank());

  std::vector<Sample> samples;
  for (Index o : range(view.output(node).shape[axis + 1])) {
    const Index position = o * grid.denominator + grid.offset;
    const Index whole = position >= 0 ? position / n : -1;
    const Index remainder = position - whole * n;
    Sample& sample = samples.emplace_back(
        Sample{{std::max<Index>(whole, 0) * step, std::min(whole + 1, grid.input_size - 1) * step},
               {static_cast<std::int32_t>(n - remainder), static_cast<std::int32_t>(remainder)}});
    if (node.attributes().mode == ResizeMode::NEAREST) {
      sample.offsets[0] = sample.offsets[2 * remainder >= n ? 1 : 0];
    } else if (is_floating_point(dtype)) {
      const auto rounded = [&](float value) {
        return static_cast<float>(rounded_to(dtype, value));
      };
      const float fraction =
          rounded(rounded(static_cast<float>(remainder)) / rounded(static_cast<float>(n)));
      sample.weights[0] = std::bit_cast<std::int32_t>(1 - fraction);
      sample.weights[1] = std::bit_cast<std::int32_t>(fraction);
    }
  }
  return samples;
}

class Resize final : public Kernel {
 public:
  Resize(const RegionView& view, const Node& node)
      : type_(view.input(node, 0)),
        is_nearest_(node.attributes().mode == ResizeMode::NEAREST),
        rows_(samples_along(view, node, 0)),
        columns_(samples_along(view, node, 1)),
        input_(node.inputs.front()),
        output_(node.outputs.front()),
        row_bytes_(view.output(node).shape.count(2, 4) * element_size(view.output(node).dtype)) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    const Index height = std::ssize(rows_);
    const Index rows = type_.shape.front() * height;
    const Index image_bytes = type_.size_in_bytes() / type_.shape.front();
    const Index parts = machine.parts_for(rows * row_bytes_ / 8);
    return machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
      for (Index row : share_of(rows, 1, part, parts)) {
        const std::byte* image = addresses[input_] + row / height * image_bytes;
        const simd::ResizeJob job{type_.dtype,          type_.shape.back(),
                                  rows_[row % height],  columns_.data(),
                                  std::ssize(columns_), image,
                                  image + image_bytes,  addresses[output_] + row * row_bytes_};
        is_nearest_ ? copy_nearest(job) : machine.routines.interpolate(job);
      }
      return true;
    });
  }

 private:
  void copy_nearest(const simd::ResizeJob& job) const {
    const Index size = element_size(job.dtype);
    const Index pixel_bytes = job.channels * size;
    for (Index x : range(job.width)) {
      std::memcpy(job.output + x * pixel_bytes,
                  job.image + (job.row.offsets[0] + columns_[x].offsets[0]) * size, pixel_bytes);
    }
  }

  TensorType type_;
  bool is_nearest_;
  std::vector<Sample> rows_;
  std::vector<Sample> columns_;
  ValueId input_;
  ValueId output_;
  Index row_bytes_;
};

}  // namespace

std::unique_ptr<const Kernel> make_resize(const RegionView& view, const Node& node) {
  const DType dtype = view.output(node).dtype;
  const bool is_fp8 = is_floating_point(dtype) && bit_width(dtype) == 8;
  if (dtype == DType::Int48 || (is_fp8 && node.attributes().mode == ResizeMode::BILINEAR))
    return nullptr;
  return std::make_unique<Resize>(view, node);
}

}  // namespace tosaref::kernels
