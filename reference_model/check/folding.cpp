#include "reference_model/check/folding.h"

namespace tosaref {
namespace {

/// All that the loops of a shape operator need.
class BeforeAnyRun final : public Context {
 public:
  explicit BeforeAnyRun(const Environment& environment) : environment_(environment) {}
  [[nodiscard]] const Environment& environment() const override { return environment_; }
  void advance_by_region(std::string_view /*name*/, std::span<const Operand> /*list*/) override {}
  void run_region(std::string_view /*name*/, std::span<const Operand> /*inputs*/,
                  std::span<const Operand> /*outputs*/) override {}
  [[nodiscard]] Index nesting_depth() const override { return 0; }
  [[nodiscard]] VariableStatus status_of(const Value& /*variable*/) const override { return {}; }
  void declare(const Value& /*variable*/) override {}
  [[nodiscard]] bool assumes_zeros_in(const Value& /*variable*/) const override { return false; }
  void allow_interruption() const override {}

 private:
  const Environment& environment_;
};

}  // namespace

std::optional<Buffer> fold(Check& op, const TypeRow& row) {
  const Tensor entries = Tensor::allocate(op.output().type());
  const Operand output(op.output().value(), entries.data.data());
  BeforeAnyRun context(op.environment);
  Call call({op.definition, op.node, op.inputs, {&output, 1}}, context);
  op.diagnostics = attempt([&] { row.loops(call); });
  for (Diagnostic& each : op.diagnostics) each.element = Shape{call.element};
  return op.diagnostics.empty() ? std::optional(entries.data) : std::nullopt;
}

}  // namespace tosaref
