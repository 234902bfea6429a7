#include "conformance/catalogue/random_graph.h"

#include <set>

#include "tests/kernels/comparison.h"

namespace tosaref::testing {
namespace {

TEST_CASE("kernels: random graphs of all operators agree between the engines") {
  constexpr Index graphs = 300;
  std::set<Op> operators;
  Index valid = 0;
  for (Index trial : range(graphs)) {
    const std::string name = fmt::format("graph {}", trial);
    Random random(1, name);
    const TestCase test = random_graph(random, 2 + trial % 40);
    for (const Node& node : test.graph.regions.front().nodes) operators.insert(node.op);
    valid += compare_engines(test, name).is_valid ? 1 : 0;
  }
  CHECK(operators.size() >= 75);
  CHECK(valid > graphs * 3 / 4);
  CHECK(valid < graphs);
}

}  // namespace
}  // namespace tosaref::testing
