#include "cli/outcome.h"
#include "reference_model/plan/program.h"
#include "reference_model/run/executor.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

TEST_CASE(
    "internal errors: attempt() does not take one for a refusal, and a program exits with 70") {
  const auto faulty = [] { throw std::logic_error("a slip"); };
  CHECK_THROWS_AS(attempt(faulty), std::logic_error);

  const std::vector<Diagnostic> found = outcome_of(faulty);
  REQUIRE(found.size() == 1);
  CHECK(contains(to_string(found[0]), "please report it"));

  std::string name = "tosaref";
  char* argument = name.data();
  CHECK(cli::run_program([](const cli::Words&) -> int { throw std::out_of_range("a slip"); }, 1,
                         &argument) == 70);
}

TEST_CASE("internal errors: a kernel that disagrees with the loops is one") {
  struct WritesZero : kernels::Kernel {
    explicit WritesZero(ValueId output) : output(output) {}
    bool run(kernels::Addresses addresses, kernels::Machine& /*machine*/) const override {
      std::fill_n(addresses[output], 4, std::byte{});
      return true;
    }
    ValueId output;
  };

  // The second input makes the loops overflow, which the kernel then misses.
  for (const double value : {-5.0, -0x1p31}) {
    const Tensor x = list(DType::Int32, {value});
    RegionBuilder main;
    const ValueId y = main.add(Op::ABS, {main.input(x.type)}, x.type);
    main.output(y);
    Program program(graph_of(main), {.engine = Engine::check});
    program.plans[0].steps[0].kernel = std::make_unique<WritesZero>(y);

    const Tensor result = Tensor::allocate(x.type);
    const Operand input(main.region.values[0], x.data.data());
    const Operand output(main.region.values[y], result.data.data());
    const std::vector<Diagnostic> found = outcome_of([&] {
      Executor(program, 1).run_main({&input, 1}, {&output, 1}, {}, {});
    });
    REQUIRE(found.size() == 1);
    CHECK(found[0].rule == "run.engines_agree");
    CHECK(static_cast<int>(verdict_of(found)) == 70);
  }
}

}  // namespace

}  // namespace tosaref::testing
