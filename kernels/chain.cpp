// Elementwise operators, alone or chained, without tensors between them.

#include "kernels/chain_translation.h"
#include "kernels/machine.h"
#include "kernels/makers.h"

namespace tosaref::kernels {
namespace {

static_assert(10 * longest_chain < simd::most_instructions);

class Chain final : public Kernel {
 public:
  Chain(const RegionView& view, Nodes nodes) {
    program_.instructions.reserve(4 * nodes.size());
    ChainProgram::Result result = 0;
    for (const NodeId id : nodes) {
      const Node& node = view.region.nodes[id];
      result = translate(view, node, program_);
      program_.define(output_ = node.outputs.front(), result);
    }
    // Every node leads to the last, so its result is the last instruction's.
    slots_ = program_.assign_slots();
    const TensorType& type = view.region.values[output_].type;
    count_ = type.shape.count();
    element_bytes_ = element_size(type.dtype);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    std::array<const std::byte*, 3 * longest_chain> sources{};
    for (Index i : range(std::ssize(program_.sources))) {
      const auto [value, data] = program_.sources[i];
      sources[i] = data != nullptr ? data : addresses[value];
    }
    const simd::ChainJob job{program_.instructions.data(), std::ssize(program_.instructions),
                             program_.loads.data(),        sources.data(),
                             addresses[output_],           element_bytes_};
    const Index parts = machine.parts_for(count_ * job.instruction_count / 4);
    return machine.run(parts, slots_ * simd::chain_slot_bytes, [&](Index part, std::byte* scratch) {
      return machine.routines.chain(job, share_of(count_, simd::chain_tile, part, parts), scratch);
    });
  }

 private:
  ChainProgram program_;
  ValueId output_ = 0;
  Index slots_ = 0;
  Index count_ = 0;
  Index element_bytes_ = 0;
};

}  // namespace

std::unique_ptr<const Kernel> make_chain(const RegionView& view, Nodes nodes) {
  return std::make_unique<Chain>(view, nodes);
}

}  // namespace tosaref::kernels
