#pragma once

#include <memory>
#include <vector>

#include "core/diagnostic.h"
#include "core/graph.h"
#include "reference_model/check/input_shapes.h"
#include "reference_model/options.h"

namespace tosaref {

struct Program;

/// A graph that has passed every static check, planned for running. Only its kept weights change,
/// under a lock, so threads can share it. Copies are cheap.
class Model {
 public:
  /// Throws a Failure that lists all the rules that the graph breaks.
  explicit Model(Graph graph, Options options = {});

  /// Whether an input's shape is dynamic. The rules that need it are yet to be applied, and a
  /// Session specialises the model for the tensors that it is given.
  [[nodiscard]] bool is_generic() const;
  /// With these shapes for some inputs, in place of any earlier ones. It shares the constants.
  [[nodiscard]] Model specialised(InputShapes shapes) const;

  [[nodiscard]] const Graph& graph() const;
  [[nodiscard]] const Options& options() const;

  /// Of options that have no effect on this graph.
  [[nodiscard]] std::vector<Diagnostic> warnings() const;

  /// In the order in which Session::run takes and returns them.
  [[nodiscard]] std::vector<const Value*> inputs() const;
  [[nodiscard]] std::vector<const Value*> outputs() const;
  [[nodiscard]] const std::vector<const Value*>& variables() const;

  /// What the kernels keep of the weights, for runs after the first.
  [[nodiscard]] Index kept_bytes() const;

  /// Null if the graph has none of that name.
  [[nodiscard]] const Value* find_variable(std::string_view name) const;
  [[nodiscard]] const Region* find_region(std::string_view name) const;

 private:
  friend class Session;
  std::shared_ptr<const Program> program_;
  std::shared_ptr<const Graph> generic_graph_;  ///< null if no input has a dynamic shape
  InputShapes shapes_;
};

}  // namespace tosaref
