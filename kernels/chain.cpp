// Elementwise operators, alone or chained, without tensors between them.

#include <algorithm>
#include <numeric>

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
    program_.end_with(result);
    slots_ = program_.assign_slots();
    const TensorType& type = view.region.values[output_].type;
    count_ = type.shape.count();
    element_bytes_ = element_size(type.dtype);
    key_ = find_key(view);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    Sources sources{};
    for (Index i : range(std::ssize(program_.sources))) {
      const auto [value, data] = program_.sources[i];
      sources[i] = data != nullptr ? data : addresses[value];
    }
    const simd::ChainJob job{program_.instructions.data(), std::ssize(program_.instructions),
                             program_.loads.data(),        sources.data(),
                             addresses[output_],           element_bytes_};
    if (key_ >= 0) {
      std::array<std::int32_t, simd::table8_words> table{};
      if (tabulate(job, sources, machine, table.data())) return look_up(job, table.data(), machine);
    }
    return run_job(job, machine);
  }

 private:
  using Sources = std::array<const std::byte*, 3 * longest_chain>;

  /// A chain whose only tensor has one-byte elements is a function of that byte. This is the number
  /// of that tensor's load, or -1 if there is none or a table would not pay.
  [[nodiscard]] Index find_key(const RegionView& view) const {
    const auto is_tensor = [](const simd::Load& load) { return load.count > 1; };
    const auto is_work = [](const simd::Instruction& each) { return each.a >= 0; };
    const std::vector<simd::Load>& loads = program_.loads;
    if (count_ < 2048 || std::ranges::count_if(loads, is_tensor) != 1 ||
        std::ranges::count_if(program_.instructions, is_work) < (element_bytes_ == 1 ? 2 : 4)) {
      return -1;
    }
    const Index key = std::ranges::find_if(loads, is_tensor) - loads.begin();
    // A bool has only two legal bytes, so the others could mean anything to the instructions.
    const bool is_byte = loads[key].element_size == 1 &&
                         view.region.values[program_.sources[key].value].type.dtype != DType::Bool;
    return is_byte && loads[key].count == count_ ? key : -1;
  }

  /// Runs the program on every byte. If any might break a REQUIRE, only the real data can tell.
  bool tabulate(simd::ChainJob job, Sources sources, Machine& machine, std::int32_t* table) const {
    std::array<std::int8_t, 256> every_byte{};
    std::iota(every_byte.begin(), every_byte.end(), INT8_MIN);
    std::array<std::byte, 256> bytes{};
    sources[key_] = reinterpret_cast<const std::byte*>(every_byte.data());
    job.sources = sources.data();
    job.output = element_bytes_ == 1 ? bytes.data() : reinterpret_cast<std::byte*>(table);
    job.output_element_size = element_bytes_ == 1 ? 1 : 4;
    const auto task = [&](Index /*part*/, std::byte* scratch) {
      return machine.routines.chain(job, range(256), scratch);
    };
    if (!machine.run(1, slots_ * simd::chain_slot_bytes, task)) return false;
    if (element_bytes_ == 1) spread_table8(bytes.data(), table);
    return true;
  }

  bool look_up(simd::ChainJob job, const std::int32_t* table, Machine& machine) const {
    const std::array<simd::Instruction, 2> steps{
        {{.code = simd::Code::load, .immediate = static_cast<std::int32_t>(key_)},
         {.code = element_bytes_ == 1 ? simd::Code::table8 : simd::Code::wide_table8,
          .a = 0,
          .slot = 1,
          .table = table}}};
    job.instructions = steps.data();
    job.instruction_count = std::ssize(steps);
    return run_job(job, machine);
  }

  bool run_job(const simd::ChainJob& job, Machine& machine) const {
    const Index parts = machine.parts_for(count_ * job.instruction_count / 4);
    return machine.run(parts, slots_ * simd::chain_slot_bytes, [&](Index part, std::byte* scratch) {
      return machine.routines.chain(job, share_of(count_, simd::chain_tile, part, parts), scratch);
    });
  }
  ChainProgram program_;
  ValueId output_ = 0;
  Index slots_ = 0;
  Index count_ = 0;
  Index element_bytes_ = 0;
  Index key_ = -1;
};

}  // namespace

std::unique_ptr<const Kernel> make_chain(const RegionView& view, Nodes nodes) {
  return std::make_unique<Chain>(view, nodes);
}

}  // namespace tosaref::kernels
