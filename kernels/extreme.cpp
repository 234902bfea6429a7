// ARGMAX and ARGMIN.

#include "kernels/machine.h"
#include "kernels/makers.h"

namespace tosaref::kernels {
namespace {

class Extreme final : public Kernel {
 public:
  Extreme(const simd::ExtremeJob& job, const Node& node)
      : job_(job), input_(node.inputs.front()), output_(node.outputs.front()) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    simd::ExtremeJob job = job_;
    job.input = addresses[input_];
    job.output = addresses[output_];
    const Index parts = machine.parts_for(job.rows * job.size * job.channels / 2);
    return machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
      machine.routines.find_extremes(job, share_of(job.rows, 1, part, parts));
      return true;
    });
  }

 private:
  simd::ExtremeJob job_;
  ValueId input_;
  ValueId output_;
};

}  // namespace

std::unique_ptr<const Kernel> make_extreme(const RegionView& view, const Node& node) {
  const auto& [dtype, shape] = view.input(node, 0);
  const Index axis = node.attributes().axis;
  if (dtype == DType::Int64 || shape[axis] > INT32_MAX - simd::most_lanes) return nullptr;
  const simd::ExtremeJob job{.dtype = dtype,
                             .is_minimum = node.op == Op::ARGMIN,
                             .ignores_nan = node.attributes().nan_mode == NanMode::IGNORE,
                             .rows = shape.count(0, axis),
                             .size = shape[axis],
                             .channels = shape.count(axis + 1, shape.rank()),
                             .index_size = element_size(view.output(node).dtype)};
  return std::make_unique<Extreme>(job, node);
}

}  // namespace tosaref::kernels
