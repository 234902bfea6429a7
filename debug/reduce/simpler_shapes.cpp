#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "debug/reduce/simplifications.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

struct LeafAxis {
  ValueId leaf;
  Index axis;
};
using LeafAxes = std::vector<LeafAxis>;

Tensor cut(const Tensor& tensor, Index axis, Index first, Index size) {
  TensorType type = tensor.type;
  const Index before = std::exchange(type.shape[axis], size);
  const Index step = type.shape.count(axis + 1, type.shape.rank()) * element_size(type.dtype);
  const Tensor part = Tensor::allocate(type);
  for (Index line : range(type.shape.count(0, axis)))
    std::copy_n(tensor.data.data() + (line * before + first) * step, size * step,
                part.data.data() + line * size * step);
  return part;
}

/// The sets of axes to shorten together: every subset, the smallest first, or for many axes the
/// whole set and then each alone. The graph check rejects those that break an operator's rules.
std::vector<LeafAxes> combinations_of(const LeafAxes& axes) {
  constexpr std::size_t most_combined = 8;
  std::vector<LeafAxes> sets;
  if (axes.size() > most_combined) {
    sets.push_back(axes);
    for (const LeafAxis& each : axes) sets.push_back({each});
    return sets;
  }
  for (unsigned bits = 1; bits < 1U << axes.size(); ++bits) {
    LeafAxes& set = sets.emplace_back();
    for (Index i : range(std::ssize(axes))) {
      if ((bits >> i & 1) != 0) set.push_back(axes[i]);
    }
  }
  std::stable_sort(sets.begin(), sets.end(),
                   [](const LeafAxes& a, const LeafAxes& b) { return a.size() < b.size(); });
  return sets;
}

/// The first size from `first` on, up or down, that the graph allows. A stride allows only some.
std::optional<Index> valid_size(const Candidate& test, const LeafAxes& axes, Index first,
                                Index step, Index before) {
  constexpr Index most_tries = 32;
  for (Index size = first; size > 0 && size < before && std::abs(size - first) < most_tries;
       size += step) {
    // Only the shapes matter to the check, so the data is not cut.
    Candidate probe = test;
    for (const auto& [leaf, axis] : axes) probe.main().values[leaf].type.shape[axis] = size;
    if (probe.settle()) return size;
  }
  return std::nullopt;
}

bool offer_cuts(const Candidate& test, const LeafAxes& axes, Index before, Index hint,
                const Offer& offer) {
  const std::optional<Index> least = valid_size(test, axes, 1, 1, before);
  if (!least) return false;
  for (const Index size :
       {*least, valid_size(test, axes, divide_up(before, 2), 1, before).value_or(*least),
        valid_size(test, axes, before - 1, -1, before).value_or(*least)}) {
    for (const Index first : {std::min(hint, before - size), Index{0}, before - size}) {
      Candidate smaller = test;
      for (const auto& [leaf, axis] : axes)
        smaller.set(leaf, cut(smaller.tensor(leaf), axis, first, size));
      if (offer(std::move(smaller))) return true;
    }
  }
  return false;
}

/// The inputs and constants that are computed with, as opposed to zero points and their like.
std::set<ValueId> operand_leaves(const Candidate& test) {
  std::set<ValueId> leaves;
  for (const Node& node : test.main().nodes) {
    for (Index i : range(std::ssize(node.inputs))) {
      if (test.is_leaf(node.inputs[i]) &&
          !argument_at(find_operator(node.op)->inputs, i, std::ssize(node.inputs)).is_constant)
        leaves.insert(node.inputs[i]);
    }
  }
  return leaves;
}

void forget_axis(Candidate& test, Node& node, Index rank, Index axis) {
  const auto erase = [](Shape& list, Index first, Index count) {
    list.erase(list.begin() + first, list.begin() + first + count);
  };
  Attributes attributes = node.attributes();
  if (attributes.axis > axis) --attributes.axis;
  std::erase(attributes.perms, axis);
  for (Index& each : attributes.perms) each -= each > axis ? 1 : 0;
  node.set_attributes(attributes);
  for (const Role role : {Role::start, Role::size, Role::multiples, Role::padding}) {
    const std::optional<ValueId> id = test.operand(node, role);
    const Index count = role == Role::padding ? 2 : 1;
    if (!id || test.tensor(*id).type != TensorType{DType::Size, {count * rank}}) continue;
    Shape entries = test.entries(*id);
    erase(entries, count * axis, count);
    test.set(*id, shape_of(entries));
  }
}

}  // namespace

bool simplify_sizes(const Candidate& test, const Shape& hinted, const Shape& hint,
                    const Offer& offer) {
  std::map<Index, LeafAxes, std::greater<>> by_size;
  for (ValueId id = 0; id < std::ssize(test.main().values); ++id) {
    const TensorType& type = test.main().values[id].type;
    for (Index axis :
         range(test.is_leaf(id) && type.dtype != DType::Size ? type.shape.rank() : 0)) {
      if (type.shape[axis] > 1) by_size[type.shape[axis]].push_back({id, axis});
    }
  }
  for (const auto& [size, axes] : by_size) {
    for (const LeafAxes& set : combinations_of(axes)) {
      Index place = set.front().axis;
      if (place >= hinted.rank() || hinted[place] != size)
        place = std::ranges::find(hinted, size) - hinted.begin();
      if (offer_cuts(test, set, size, place < hint.rank() ? hint[place] : 0, offer)) return true;
    }
  }
  return false;
}

bool simplify_ranks(const Candidate& test, const Offer& offer) {
  const std::set<ValueId> leaves = operand_leaves(test);
  for (const ValueId model : leaves) {
    const Shape shape = test.tensor(model).type.shape;
    for (Index axis : range(shape.rank())) {
      if (shape[axis] != 1) continue;
      Candidate lower = test;
      for (const ValueId id : leaves) {
        Shape& own = lower.main().values[id].type.shape;
        if (own.rank() == shape.rank() && own[axis] == 1) own.erase(own.begin() + axis);
      }
      for (Node& node : lower.main().nodes) {
        if (!node.inputs.empty() &&
            test.tensor(node.inputs.front()).type.shape.rank() == shape.rank())
          forget_axis(lower, node, shape.rank(), axis);
      }
      if (offer(std::move(lower))) return true;
    }
  }
  return false;
}

}  // namespace tosaref
