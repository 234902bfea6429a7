// A test in a form that is easy to edit.
#pragma once

#include "ops/node.h"
#include "reference_model/test_case.h"

namespace tosaref {

/// Its inputs hold their data, as constants do. Its nodes are in run order.
class Candidate {
 public:
  explicit Candidate(TestCase test);

  [[nodiscard]] Region& main() { return graph_.regions.front(); }
  [[nodiscard]] const Region& main() const { return graph_.regions.front(); }

  [[nodiscard]] bool is_leaf(ValueId id) const { return !main().values[id].data.empty(); }
  [[nodiscard]] Tensor tensor(ValueId id) const;
  void set(ValueId id, const Tensor& tensor);

  /// The operand with that role, if it is a leaf.
  [[nodiscard]] std::optional<ValueId> operand(const Node& node, Role role) const;
  /// Of a shape_t.
  [[nodiscard]] Shape entries(ValueId id) const;

  /// Drops what no output needs, derives the shapes of all that is computed, and fits each RESHAPE
  /// and SLICE to its input. False unless the graph is then valid.
  bool settle();
  [[nodiscard]] TestCase test() const;

 private:
  void drop_unused();
  /// Returns whether it has changed anything.
  bool fit(const Node& node, const Shape& input);

  Graph graph_;
  Options options_;
};

}  // namespace tosaref
