// TRANSPOSE_CONV2D as ordinary convolutions.
//
// Outputs that are a stride apart meet the same kernel positions, which are a stride apart too.
// Each such phase is a convolution of stride 1 that walks the input backwards, in the plain loops'
// order.

#include <algorithm>
#include <cstring>

#include "kernels/products/running.h"

namespace tosaref::kernels {
namespace {

/// One phase, along one axis.
struct Phase {
  Phase(const simd::Axis& whole, Index first_tap)
      : first_tap(first_tap),
        first_output(((whole.pad + first_tap) % whole.stride + whole.stride) % whole.stride),
        axis{.input = whole.input,
             .output = divide_up(std::max<Index>(whole.output - first_output, 0), whole.stride),
             .kernel = divide_up(whole.kernel - first_tap, whole.stride),
             .pad = (whole.pad + first_tap - first_output) / whole.stride,
             .dilation = -1} {}

  Index first_tap;
  Index first_output;
  simd::Axis axis;
};

class Transposed {
 public:
  Transposed(const simd::ProductJob& job, Machine& machine)
      : job_(job),
        y_(job.axes[1]),
        x_(job.axes[2]),
        machine_(machine),
        tap_bytes_(job.channels * job.weight_type.size),
        pixel_bytes_(job.columns * element_size(job.epilogue.output_type)),
        weights_(room(job.columns * tap_bytes_, y_.kernel, x_.kernel)),
        output_(room(job.batches * pixel_bytes_, y_.output, x_.output)) {}

  bool run() {
    if ((y_.stride > y_.kernel || x_.stride > x_.kernel) && !fill_with_bias()) return false;
    for (Index ky : range(std::min(y_.stride, y_.kernel)))
      for (Index kx : range(std::min(x_.stride, x_.kernel))) {
        if (!run_phase({y_, ky}, {x_, kx})) return false;
      }
    return true;
  }

 private:
  /// For one phase's share of a plane. With strides of 1, that is the tensor itself.
  [[nodiscard]] Buffer room(Index bytes, Index height, Index width) const {
    if (y_.stride * x_.stride == 1) return {};
    return Buffer::allocate(bytes * divide_up(height, y_.stride) * divide_up(width, x_.stride));
  }

  /// Some outputs meet no input. They are those of a convolution that sees only padding.
  bool fill_with_bias() {
    simd::ProductJob job = job_;
    job.batches = 1;
    job.axes[1] = job.axes[2] = {.pad = 1};
    if (!run_dense(job, machine_)) return false;
    for (Index row : range(1, job_.rows()))
      std::memcpy(job.output + row * pixel_bytes_, job.output, pixel_bytes_);
    return true;
  }

  bool run_phase(const Phase& y, const Phase& x) {
    simd::ProductJob job = job_;
    job.axes[1] = y.axis;
    job.axes[2] = x.axis;
    if (job.rows() == 0) return true;
    if (output_.empty()) return run_dense(job, machine_);

    for_each_on_grid(job.columns, y_.kernel, x_.kernel, y.first_tap, x.first_tap,
                     [&](Index tap, Index own) {
                       std::memcpy(weights_.data() + own * tap_bytes_,
                                   job_.weights + tap * tap_bytes_, tap_bytes_);
                     });
    job.weights = weights_.data();
    job.output = output_.data();
    if (!run_dense(job, machine_)) return false;
    for_each_on_grid(job.batches, y_.output, x_.output, y.first_output, x.first_output,
                     [&](Index pixel, Index own) {
                       std::memcpy(job_.output + pixel * pixel_bytes_,
                                   output_.data() + own * pixel_bytes_, pixel_bytes_);
                     });
    return true;
  }

  /// Gives a phase's positions in [planes, height, width], each with its number in the phase.
  template <class Work>
  void for_each_on_grid(Index planes, Index height, Index width, Index first_y, Index first_x,
                        Work work) const {
    Index own = 0;
    for (Index plane : range(planes))
      for (Index y = first_y; y < height; y += y_.stride)
        for (Index x = first_x; x < width; x += x_.stride)
          work((plane * height + y) * width + x, own++);
  }

  const simd::ProductJob& job_;
  const simd::Axis y_;
  const simd::Axis x_;
  Machine& machine_;
  const Index tap_bytes_;
  const Index pixel_bytes_;
  const Buffer weights_;
  const Buffer output_;
};

}  // namespace

bool run_transposed(const simd::ProductJob& job, Machine& machine) {
  return Transposed(job, machine).run();
}

}  // namespace tosaref::kernels
