// FFT2D and RFFT2D, with the plain loops' terms in their order, for several outputs at once.

#include <algorithm>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "quant/convert.h"
#include "quant/rotation.h"

namespace tosaref::kernels {
namespace {

using simd::fourier_group;

class Fourier final : public Kernel {
 public:
  Fourier(const RegionView& view, const Node& node)
      : inputs_(node.inputs),
        outputs_(node.outputs),
        height_(view.input(node, 0).shape[1]),
        width_(view.input(node, 0).shape[2]),
        rows_(view.output(node).shape.count(0, 2)),
        columns_(view.output(node).shape[2]),
        sign_(node.attributes().inverse ? -1 : 1) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    const std::vector<Rotation> table = rotations();
    const Index units = divide_up(columns_, fourier_group) * rows_;
    const Index parts = std::min(machine.parts_for(4 * units * height_ * width_), units);
    const Index scratch_bytes = height_ * width_ * fourier_group * Index{sizeof(Rotation)};
    return machine.run(parts, scratch_bytes, [&](Index part, std::byte* scratch) {
      auto* factors = reinterpret_cast<double*>(scratch);
      const Range share = share_of(units, 1, part, parts);
      for (Index unit : share) {
        const Index first_column = unit / rows_ * fourier_group;
        if (unit == share.first || unit % rows_ == 0) arrange(table, first_column, factors);
        transform(addresses, unit % rows_, first_column, factors, machine);
      }
      return true;
    });
  }

 private:
  [[nodiscard]] bool is_real() const { return inputs_.size() == 1; }

  [[nodiscard]] std::vector<Rotation> rotations() const {
    std::vector<Rotation> table = rotation_table(height_, width_, sign_);
    for (Index i = 0; is_real() && i < std::ssize(table); ++i) {
      if (is_half_turns(i / width_, height_) && is_half_turns(i % width_, width_)) table[i].sin = 0;
    }
    return table;
  }

  /// As FourierJob::rotations. The width is a power of two.
  void arrange(const std::vector<Rotation>& table, Index first_column, double* to) const {
    const Index last = width_ - 1;
    for (Index ay : range(height_)) {
      const Rotation* line = &table[ay * width_];
      for (Index ix = 0; ix <= last; ++ix, to += 2 * fourier_group) {
        for (Index lane : range(fourier_group)) {
          const Rotation rotation = line[ix * (first_column + lane) & last];
          to[lane] = rotation.cos;
          to[fourier_group + lane] = rotation.sin;
        }
      }
    }
  }

  void transform(Addresses addresses, Index row, Index first_column, const double* factors,
                 Machine& machine) const {
    const auto image = [&](ValueId input) {
      return reinterpret_cast<const float*>(addresses[input]) + row / height_ * height_ * width_;
    };
    std::array<double, 2 * fourier_group> sums{};
    machine.routines.sum_rotations({height_, width_, row % height_, factors, image(inputs_[0]),
                                    is_real() ? nullptr : image(inputs_[1]), sums.data()});
    for (Index part : range(2)) {
      Fp32* output = reinterpret_cast<Fp32*>(addresses[outputs_[part]]) + row * columns_;
      for (Index lane : range(std::min(fourier_group, columns_ - first_column)))
        output[first_column + lane] = round_to<Fp32>(sums[part * fourier_group + lane]);
    }
  }

  std::vector<ValueId> inputs_;
  std::vector<ValueId> outputs_;
  Index height_;
  Index width_;
  Index rows_;  ///< of all the images
  Index columns_;
  double sign_;
};

}  // namespace

std::unique_ptr<const Kernel> make_fourier(const RegionView& view, const Node& node) {
  // Each thread's table has 128 bytes for each pixel.
  constexpr Index most_pixels = 1 << 18;
  if (view.input(node, 0).shape.count(1, 3) > most_pixels) return nullptr;
  return std::make_unique<Fourier>(view, node);
}

}  // namespace tosaref::kernels
