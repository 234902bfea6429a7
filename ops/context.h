#pragma once

// What an operator can ask of the world outside its own arguments. CheckedGraph and Executor
// implement it.

#include <span>
#include <string_view>

#include "core/level.h"
#include "core/limits.h"
#include "ops/operand.h"

namespace tosaref {

class Call;
class Check;

/// The implementation of one CUSTOM operator.
class CustomOperator {
 public:
  virtual ~CustomOperator() = default;
  virtual void check(Check& op) const = 0;
  virtual void run(Call& op) const = 0;
};

/// What is known before a run. A search that finds nothing gives null.
class Environment {
 public:
  virtual ~Environment() = default;
  [[nodiscard]] virtual const Level& level() const = 0;
  [[nodiscard]] virtual const Limits& limits() const = 0;
  [[nodiscard]] virtual const Region* find_region(std::string_view name) const = 0;
  [[nodiscard]] virtual const CustomOperator* find_custom(std::string_view domain,
                                                          std::string_view name) const = 0;
};

/// A variable that has no VARIABLE operator in its graph counts as declared.
struct VariableStatus {
  bool exists;   ///< this run or an earlier one has declared it
  bool is_seen;  ///< this run has declared it
  bool is_written;
};

/// What exists only during a run.
class Context {
 public:
  virtual ~Context() = default;
  [[nodiscard]] virtual const Environment& environment() const = 0;

  /// Runs a region one level deeper. The outputs must not overlap the inputs.
  virtual void run_region(std::string_view name, std::span<const Operand> inputs,
                          std::span<const Operand> outputs) = 0;
  /// The same, with results that replace the inputs.
  virtual void advance_by_region(std::string_view name, std::span<const Operand> list) = 0;
  /// The control-flow operators around the one that is running.
  [[nodiscard]] virtual Index nesting_depth() const = 0;
  [[nodiscard]] virtual VariableStatus status_of(const Value& variable) const = 0;
  /// What a VARIABLE does. The first time, it gives the variable this declaration's initial value.
  virtual void declare(const Value& variable) = 0;
  /// Whether a variable that nothing has written may be read as zeros.
  [[nodiscard]] virtual bool assumes_zeros_in(const Value& variable) const = 0;
  /// Throws if the user wants the run to stop.
  virtual void allow_interruption() const = 0;
};

}  // namespace tosaref
