#pragma once

#include <unordered_map>
#include <vector>

#include "kernels/machine.h"
#include "reference_model/plan/program.h"
#include "reference_model/run/observer.h"
#include "reference_model/run/overflows.h"
#include "reference_model/run/result_memory.h"
#include "reference_model/run/variable_store.h"

namespace tosaref {

/// Carries out a program's plans: the inside of a Session.
class Executor final : public Context {
 public:
  Executor(const Program& program, int threads);

  /// The same graph, for other input shapes. The variables, the threads and the memory stay.
  void switch_to(const Program& program);

  /// `bounds` is empty, or has room for the bounds of each output.
  void run_main(std::span<const Operand> inputs, std::span<const Operand> outputs,
                std::span<const Operand> bounds, const Observer& observer);

  [[nodiscard]] const Environment& environment() const override { return program_->checked; }
  void run_region(std::string_view name, std::span<const Operand> inputs,
                  std::span<const Operand> outputs) override;
  void advance_by_region(std::string_view name, std::span<const Operand> list) override;
  [[nodiscard]] Index nesting_depth() const override { return depth_; }
  [[nodiscard]] VariableStatus status_of(const Value& variable) const override;
  void declare(const Value& variable) override;
  [[nodiscard]] bool assumes_zeros_in(const Value& variable) const override;
  void allow_interruption() const override {
    if (watchdog) watchdog();
  }

  VariableStore variables;
  ResultMemory result_memory;
  Overflows overflows;  ///< of the last run
  Watchdog watchdog;
  UnwrittenReadHandler on_unwritten_read;
  CallObserver call_observer;

 private:
  /// The memory of one region. No region runs inside itself, so one frame for each is enough.
  struct Frame {
    const Region& region;
    const CheckedRegion& checked;
    const Plan& plan;
    Buffer arena;
    std::vector<std::byte*> addresses;  ///< by ValueId
    std::vector<Buffer> next;           ///< for the results of a loop's body
    bool is_prepared = false;
    bool has_run = false;
  };

  Frame& frame_of(std::string_view name);
  void prepare(Frame& frame);
  /// Gives those of the values that are variables their present addresses.
  void find_variables(Frame& frame, std::span<const ValueId> values);
  void place_outputs(Frame& frame, const Step& step, std::span<const Operand> results);
  void run(Frame& frame, std::span<const Operand> inputs, std::span<const Operand> outputs);
  void run_and_show(Frame& frame, const Step& step);
  /// Returns whether a kernel did the work.
  bool run_step(Frame& frame, const Step& step);

  void run_loops(Frame& frame, NodeId id);
  /// Computes the bounds of those outputs of a node of the main region that the run returns.
  void compute_bounds(const Call& op, Loops loops);
  /// Runs the kernel into spare memory, and compares that with what the loops have left.
  bool cross_check(Frame& frame, NodeId last, const kernels::Kernel* kernel);
  [[nodiscard]] Index index_of(const Value& variable) const {
    return program_->checked.variables.find(variable.name);
  }

  const Program* program_;
  kernels::Machine machine_;
  std::vector<Frame> frames_;
  const Observer* observer_ = nullptr;
  struct Bounded {
    Buffer result;  ///< a copy, which the bounds may change without harm to later nodes
    Buffer bounds;
  };
  /// Each region has its own declaration of a variable. This maps them all to one, for use as a
  /// key.
  [[nodiscard]] const Value* identity(const Value& value) const;
  /// Has each output whose bounds are wanted. Its entry is empty unless its last writer gives some.
  std::unordered_map<const Value*, Bounded> bounded_;
  Index depth_ = 0;
};

}  // namespace tosaref
