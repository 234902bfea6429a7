#pragma once

// Fast twins of the operators that take time. A kernel gives the bits of the plain loops, or it
// declines; it never explains. The nodes that it is offered have passed all their checks.

#include <functional>
#include <memory>
#include <span>

#include "core/graph.h"
#include "core/views.h"

namespace tosaref::kernels {

class Machine;
class WeightStore;

/// Where each value of the region is, by ValueId.
using Addresses = std::span<std::byte* const>;

class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Fills the last node's outputs. Returns false on any suspicion that a REQUIRE fails; they
  /// are then undefined, and the inputs are intact.
  [[nodiscard]] virtual bool run(Addresses addresses, Machine& machine) const = 0;

  /// Whether its output may have the memory of its first input, of which it changes only a part.
  [[nodiscard]] virtual bool can_update_in_place() const { return false; }
  /// For such a kernel: the bytes that it, or else the plain loops, would change.
  [[nodiscard]] virtual std::vector<Range> changes(Addresses /*addresses*/) const { return {}; }

  /// Whether it finds this constant without an address, so that a packed one need not be expanded.
  [[nodiscard]] virtual bool fetches_itself(ValueId /*input*/) const { return false; }
};

/// What is known of a region before it runs.
struct RegionView {
  const Region& region;
  Addresses constants;  ///< by ValueId; null for what a run computes
  /// By ValueId: the constant that it is or only renames, or else null.
  std::span<const Value* const> origins;
  WeightStore* weight_store;
  // What ops/ knows of a node.
  ValueId (*input_with)(const Node&, Role);
  std::function<NodeView(const Node&)> view_of;

  [[nodiscard]] const TensorType& input(const Node& node, int i) const {
    return region.values[node.inputs[i]].type;
  }
  [[nodiscard]] const TensorType& output(const Node& node) const {
    return region.values[node.outputs.front()].type;
  }

  // For the arguments that the specification makes compile-time constants.
  [[nodiscard]] const std::byte* constant(const Node& node, Role role) const {
    return constants[input_with(node, role)];
  }
  /// An integer; a float zero point reads as 0.
  [[nodiscard]] std::int32_t scalar(const Node& node, Role role) const;
  [[nodiscard]] Shape entries(const Node& node, Role role) const;
};

/// A kernel for nodes of which only the last has an output that is needed elsewhere, or null.
std::unique_ptr<const Kernel> make_kernel(const RegionView& view, std::span<const NodeId> nodes);

// What is worth offering together.

constexpr bool only_renames(Op op) { return op == Op::RESHAPE || op == Op::IDENTITY; }

/// A product can take over a RESCALE and a CLAMP that follow it.
constexpr bool takes_epilogue(Op op) {
  return op == Op::CONV2D || op == Op::CONV3D || op == Op::DEPTHWISE_CONV2D ||
         op == Op::TRANSPOSE_CONV2D || op == Op::MATMUL || op == Op::MATMUL_T ||
         op == Op::MATMUL_T_BLOCK_SCALED || op == Op::CONV2D_BLOCK_SCALED;
}
inline constexpr Index longest_epilogue = 4;

/// Chainable nodes whose outputs have one number of elements make a chain.
bool is_chainable(const RegionView& view, const Node& node);
inline constexpr Index longest_chain = 24;

}  // namespace tosaref::kernels
