// Usage: random_graphs FOLDER COUNT [SEED]
//
// Writes valid random graphs as tests with stored results. They have only what Arm's model should
// give the same bits for: docs/differences.md has the reasons for the rest.

#include <algorithm>
#include <cmath>

#include "conformance/catalogue/random_graph.h"
#include "conformance/suite.h"
#include "platform/threads.h"

namespace {

using namespace tosaref;
using enum Op;

/// Whether it has a NaN, or numbers that lie more than 2^50 apart.
bool is_hard_to_scale(const Tensor& tensor) {
  const std::vector<double> numbers = numbers_of(tensor);
  double largest = 0;
  for (const double x : numbers) largest = std::max(largest, std::fabs(x));
  return std::ranges::any_of(numbers, [&](double x) {
    return std::isnan(x) || (x != 0 && std::fabs(x) < largest * 0x1p-50);
  });
}

bool has_extreme_scale(const Tensor& tensor) {
  return tensor.type.dtype == DType::Fp8UE8M0 &&
         std::ranges::any_of(numbers_of(tensor),
                             [](double x) { return x < 0x1p-40 || x > 0x1p40; });
}

bool is_as_in_arm(const Sketch& sketch) {
  const DType input = sketch.dtype();
  const DType output = sketch.outputs.front().type.dtype;
  if (sketch.has_attribute("acc_type") && output == DType::Fp16 &&
      std::ranges::count(sketch.row->types, DType::Bf16) > 0)
    return false;
  if ((is_block_scaled(output) || sketch.op == CAST_TO_BLOCK_SCALED) && !is_block_scaled(input) &&
      is_hard_to_scale(sketch.inputs.front()))
    return false;
  switch (sketch.op) {
    case COS:
    case ERF:
    case EXP:
    case FFT2D:
    case LOG:
    case POW:
    case RFFT2D:
    case SIGMOID:
    case SIN:
    case TANH:
    case VARIABLE_WRITE: return false;
    case CAST: return input != DType::Int32 || output != DType::Bf16;
    case RESIZE: return !is_floating_point(input) || sketch.attributes.mode != ResizeMode::NEAREST;
    case CONV2D_BLOCK_SCALED:
    case MATMUL_T_BLOCK_SCALED: return std::ranges::none_of(sketch.inputs, has_extreme_scale);
    case CONV3D:
    case DEPTHWISE_CONV2D:
    case TRANSPOSE_CONV2D: return !sketch.row->is_from_sets;
    case IDENTITY:
    case REVERSE:
    case SLICE:
    case TILE:
    case TRANSPOSE: return !is_block_scaled(input);
    default: return true;
  }
}

void write_graphs(const Path& folder, Index count, std::uint64_t seed) {
  platform::for_each_in_parallel(count, 0, [&](Index i, Index /*worker*/) {
    const std::string name = fmt::format("graph_{}", i);
    Random random(seed, name);
    while (true) {
      const TestCase test = random_graph(random, 2 + i % 40, is_as_in_arm);
      const auto faults = attempt(
          [&] { Session(Model(test.graph, {.engine = Engine::check}), 1).run(test.inputs); });
      if (faults.empty()) return write_test(folder / name, test, {}, /*with_expected=*/true);
      if (verdict_of(faults) != Verdict::unpredictable) throw Failure(faults);
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    fmt::print(stderr, "Usage: random_graphs FOLDER COUNT [SEED]\n");
    return 1;
  }
  const auto faults = attempt(
      [&] { write_graphs(argv[1], std::stoi(argv[2]), argc > 3 ? std::stoi(argv[3]) : 1); });
  for (const Diagnostic& each : faults) fmt::print(stderr, "{}", to_string(each));
  return faults.empty() ? 0 : 1;
}
