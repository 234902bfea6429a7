#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reference_model/model.h"
#include "reference_model/run/observer.h"
#include "reference_model/run/overflows.h"

namespace tosaref {

class Executor;

/// Runs a model, and owns the memory and the variables for that. One thread at a time may use it.
class Session {
 public:
  /// `threads` counts in place of the model's option.
  explicit Session(Model model, std::optional<int> threads = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  /// Takes Model::inputs() and returns Model::outputs(), in memory of their own. Throws a Failure
  /// unless the verdict is valid, and then leaves the variables as they were. A generic model is
  /// planned for each new set of shapes, and the latest plans are kept.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Observer& observer = {});

  struct Reference {
    std::vector<Tensor> outputs;
    std::vector<Tensor> bounds;  ///< one for each output
  };

  /// For a model in precise mode: the outputs, and what a check of their accuracy needs besides.
  /// The bounds are those of the operator that gives each output.
  Reference run_with_bounds(std::span<const Tensor> inputs, const Observer& observer = {});

  /// Of the last run, on a datapath with a narrow integer accumulator.
  [[nodiscard]] const Overflows& overflows() const;

  /// A copy of what the variable holds now.
  [[nodiscard]] Tensor variable(std::string_view name) const;
  [[nodiscard]] bool has_written(std::string_view variable) const;
  void set_variable(std::string_view name, const Tensor& value);
  /// Lets the variables that nothing has written yet be read, as zeros.
  void zero_unwritten_variables();
  /// The same, but each such read is told to the handler. Without one, it is unpredictable.
  void allow_unwritten_reads(UnwrittenReadHandler handler);
  /// Back to what the graph starts them with.
  void reset_variables();
  /// From a session on the same graph, in the same mode.
  void copy_variables(const Session& source);

  void set_watchdog(Watchdog watchdog);
  void set_call_observer(CallObserver observer);

 private:
  Reference execute(std::span<const Tensor> inputs, bool wants_bounds, const Observer& observer);

  void specialise_for(std::span<const Tensor> inputs);

  Model given_;
  Model model_;                ///< specialised for the last inputs
  std::vector<Model> recent_;  ///< the latest first
  std::unique_ptr<Executor> executor_;
};

}  // namespace tosaref
