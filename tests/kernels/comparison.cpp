#include "tests/kernels/comparison.h"

#include <algorithm>

namespace tosaref::testing {
namespace {

std::string first_difference(const std::vector<Tensor>& found,
                             const std::vector<Tensor>& expected) {
  for (Index i : range(std::ssize(expected))) {
    const auto bytes = found[i].data.bytes();
    const auto different = std::ranges::mismatch(bytes, expected[i].data.bytes()).in1;
    if (different == bytes.end()) continue;
    const auto& [dtype, shape] = expected[i].type;
    const Index offset = (different - bytes.begin()) / element_size(dtype);
    return fmt::format("output {} of {} has {} at {}, for {}", i, expected[i].type,
                       element_text(bytes.data(), dtype, offset), shape.index_of(offset),
                       element_text(expected[i].data.data(), dtype, offset));
  }
  return "";
}

}  // namespace

Comparison compare_engines(const TestCase& test, const std::string& name) {
  std::vector<Tensor> expected;
  const Verdict verdict = verdict_of(
      attempt([&] { expected = run(test.graph, test.inputs, {.engine = Engine::reference}); }));
  REQUIRE_MESSAGE(verdict != Verdict::error, name);

  Comparison result{verdict == Verdict::valid, INT64_MAX, 0, INT64_MAX};
  for (const InstructionSet set : instruction_sets) {
    if (!is_available(set)) continue;
    for (const int threads : {1, 3}) {
      INFO(name, " on ", to_string(set), " with threads: ", threads);
      Index by_kernel = 0;
      const Observer count = [&](const FinishedStep& step) {
        if (!step.by_kernel) return;
        by_kernel += std::ssize(step.nodes);
        result.longest_step = std::max(result.longest_step, std::ssize(step.nodes));
      };
      std::string difference;
      const auto failures = attempt([&] {
        const Model model(test.graph, {.instruction_set = set, .threads = threads});
        Session session(model);
        difference = first_difference(session.run(test.inputs, count), expected);
        // A second run uses whatever the first has kept.
        if (difference.empty()) difference = first_difference(session.run(test.inputs), expected);
        result.kept_bytes = std::min(result.kept_bytes, model.kept_bytes());
      });
      CHECK(verdict_of(failures) == verdict);
      CHECK_MESSAGE(difference.empty(), difference);
      result.nodes_by_kernel = std::min(result.nodes_by_kernel, by_kernel);
    }
  }
  return result;
}

}  // namespace tosaref::testing
