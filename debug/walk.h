#pragma once

// Runs a test one operator at a time, and shows each with its operands.

#include <functional>
#include <optional>

#include "ops/node.h"
#include "reference_model/check/dataflow.h"
#include "reference_model/files/test_files.h"
#include "verif/trial.h"

namespace tosaref {

/// A test, loaded so that every tensor can be seen.
struct Subject {
  Subject(const Path& descriptor, const Options& options, bool loads_variables);

  [[nodiscard]] const Graph& graph() const { return model.graph(); }
  /// For an ordinary run, from the graph's initial variables.
  [[nodiscard]] Trial trial() const;

  TestFiles files;
  Model model;
  std::vector<Tensor> inputs;
  bool loads_variables;
};

/// One result of one event.
struct Link {
  Index event;
  Index output;
  auto operator<=>(const Link&) const = default;
};

/// One time that a node runs, or that the graph takes an input.
struct Event {
  [[nodiscard]] bool is_input() const { return node == no_node; }
  [[nodiscard]] Op op() const { return is_input() ? Op::UNKNOWN : region->nodes[node].op; }
  /// Whether it is an operator that computes, as opposed to an input or a constant.
  [[nodiscard]] bool computes() const { return !is_input() && !is_constant_node(op()); }
  [[nodiscard]] const Value& output(Index i) const { return region->values[outputs[i]]; }

  Index number;  ///< in run order
  const Region* region;
  NodeId node;
  std::vector<ValueId> outputs;
  /// For each output, how often the run has written that tensor before.
  std::vector<Index> iterations;
  /// For each input, the result that it is. Empty for a subgraph's argument, and for a variable
  /// that this run has not written.
  std::vector<std::optional<Link>> sources;
  /// Every result that can reach it with no other event between: through control flow too.
  std::vector<Link> origins;
  bool is_constant = false;  ///< it depends on constants alone
  bool is_exact = true;      ///< the specification allows only one result
};

/// An event that has just happened. The tensors are the run's own memory.
struct Moment : Event {
  std::vector<Tensor> inputs;
  /// A visitor that writes these changes the rest of the run. A constant's are read-only.
  std::vector<Tensor> results;
  /// If set, the results are zeros. The run goes on unless the visitor throws.
  const Failure* failure = nullptr;
};

/// Returns false to end the run.
using Visitor = std::function<bool(const Moment&)>;

void walk(const Subject& subject, const Visitor& visit, const Watchdog& watchdog = {});

/// The regions that an operator runs.
std::vector<const Region*> regions_called_by(const Model& model, const Node& node);

/// Its operator, and where that is.
std::string describe(const Event& event);

}  // namespace tosaref
