// Runs under a cap on the address space.
#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

// A sanitizer reserves terabytes, so it cannot run under these caps.
#ifndef TOSAREF_SANITIZED

struct Limited : Folder {
  [[nodiscard]] Outcome within(Index kibibytes, const std::string& command) const {
    return run(fmt::format("ulimit -v {}; timeout 30 {}", kibibytes, command));
  }

  /// Doubles 6 MB of int32 `times` times, in one chain.
  void write_doublings(Index times) const {
    const TensorType type{Int32, {1'500'000}};
    RegionBuilder main;
    ValueId value = main.input(type, "x");
    for (Index i = 0; i < times; ++i) value = main.add(Op::ADD, {value, value}, type);
    main.output(value, "y");
    write_graph(path / "g.tosa", graph_of(main));
    write("x.npy", tensor_of(type, {1}));
    write("desc.json", R"({"tosa_file": "g.tosa", "ifm_file": "x.npy", "ofm_file": "y.npy"})");
  }
};

TEST_CASE_FIXTURE(Limited, "limits: where threads cannot start, fewer do the work") {
  write_doublings(3);
  CHECK(within(450'000, "tosa_reference_model --threads=96").exit_code == 0);
  CHECK(read("y.npy", {Int32, {1'500'000}}) == are(Numbers(1'500'000, 8)));
  CHECK(within(450'000, "tosaref generate suite --operator add --jobs 96").exit_code == 0);
}

TEST_CASE_FIXTURE(Limited, "limits: a chain that declines takes no more memory than the loops") {
  write_doublings(45);
  for (const std::string engine : {"fast", "reference"}) {
    const Outcome outcome =
        within(150'000, "tosa_reference_model --threads=1 --max_memory=64M --engine=" + engine);
    CHECK_MESSAGE((outcome.exit_code == 1 && contains(outcome.text, "ADD.no_overflow")),
                  outcome.text);
  }
}

TEST_CASE_FIXTURE(Limited, "limits: a packed constant is counted, and expanded only for a run") {
  // 16 MiB in the file, and 64 MiB as a tensor.
  const TensorType type{BlockFp4E2M1, {1, 1 << 15, 1 << 10}};
  const Tensor blocks = Tensor::allocate(type);
  std::ranges::fill(blocks.data.bytes(), std::byte{});
  RegionBuilder main;
  main.output(
      main.add(Op::GATHER, {main.constant(blocks), main.constant(tensor_of({Int32, {1, 1}}, {5}))},
               {BlockFp4E2M1, {1, 1, 1 << 10}}),
      "y");
  write_graph(path / "g.tosa", graph_of(main));

  const std::string model = "tosa_reference_model --threads=1 --tosa_file g.tosa --ofm_file y.npy";
  CHECK(within(50'000, "tosaref info g.tosa").exit_code == 0);
  CHECK(contains(within(50'000, model + " --max_memory=32M").text, "past the limit of 32 MiB"));
  CHECK(within(120'000, model).exit_code == 0);
}

#endif

}  // namespace

}  // namespace tosaref::testing
