// Reads MLIR text, writes what it has read in each syntax, and reads that again.

#include "mlir/reader.h"
#include "mlir/writer.h"
#include "tests/fuzz/fuzzing.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tosaref;
  constexpr Limits small{.tensor_bytes = 1 << 16, .memory_bytes = 1 << 22};
  const Buffer contents = testing::buffer_of(data, size);
  const std::vector<Diagnostic> faults = testing::refusals_of([&] {
    if (!mlir::is_text(as_text(contents))) return;
    const Graph graph = mlir::read(as_text(contents), "fuzz.mlir", "", small);
    for (const auto syntax : {mlir::Syntax::llvm24, mlir::Syntax::llvm22, mlir::Syntax::generic})
      testing::refusals_of(
          [&] { mlir::read(mlir::write(graph, {syntax}), "again.mlir", "", small); });
  });
  if (!faults.empty() && !faults.front().source)
    testing::report_finding("no line for " + to_string(faults.front()));
  return 0;
}
