#include "conformance/runner/trivial_test.h"

#include "harness/test_folder.h"
#include "reference_model/lone_operator.h"

namespace tosaref {

TestOutcome try_trivial_tests(const RunOptions& options, const Path& folder,
                              const std::atomic<bool>& stop) {
  TestOutcome last{TestResult{.status = TestResult::not_judged}};
  bool has_started = false;
  const RunOptions plain{
      .device = options.device, .timeout_seconds = options.timeout_seconds, .model = options.model};
  for (const auto& [op, dtype] :
       {std::pair(Op::ADD, DType::Int32), {Op::ADD, DType::Fp32}, {Op::IDENTITY, DType::Int8}}) {
    const Tensor operand = tensor_of({dtype, {4}}, {1, 2, 3, 4});
    LoneOperator lone(op, std::vector(find_operator(op)->inputs.size(), operand), {operand.type},
                      {});
    for (LoneOperator::Slot& input : lone.inputs) input.source = LoneOperator::Slot::ordinary;
    write_test(folder / "trivial", lone.test_case(), {});
    const TestOutcome outcome = run_test({"trivial", folder / "trivial" / "desc.json"}, plain,
                                         Trust::undecided, folder / "work", stop);
    has_started |= !outcome.has_not_started;
    if (outcome.result) last = outcome;
    if (last.result->shows_a_run()) break;
  }
  last.has_not_started = !has_started;
  return last;
}

}  // namespace tosaref
