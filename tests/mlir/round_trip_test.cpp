#include "conformance/catalogue/random_graph.h"
#include "mlir/constant_reader.h"
#include "mlir/constant_writer.h"
#include "mlir/reader.h"
#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

constexpr std::array syntaxes{mlir::Syntax::llvm24, mlir::Syntax::llvm22, mlir::Syntax::generic};

void check_round_trip(const TestCase& test, mlir::Syntax syntax) {
  const Options options = with_plugin(test.options);
  std::vector<Tensor> before;
  if (!attempt([&] { before = run(test.graph, test.inputs, options); }).empty()) return;
  const std::string text = graph_to_mlir(test.graph, {syntax});
  const Model model(mlir::read(text, "m.mlir"), options);
  const Model original(test.graph, options);
  CHECK(names_of(model.inputs()) == names_of(original.inputs()));
  CHECK(names_of(model.outputs()) == names_of(original.outputs()));
  const std::vector<Tensor> after = Session(model).run(test.inputs);
  for (Index i : range(std::ssize(before))) {
    CHECK(after[i].type == before[i].type);
    CHECK(as_text(after[i].data) == as_text(before[i].data));
  }
}

TEST_CASE(
    "suite: each graph survives the way through MLIR, or is written for a verifier to refuse") {
  Index number = 0;
  for (const Recipe& recipe : catalogue(SuiteSize::quick)) {
    // The data sets add no graphs, and take the most time.
    if (!recipe.suits_any_device || (contains(recipe.name, "_set") && ++number % 16 != 0)) continue;
    INFO(recipe.name);
    const TestCase test = recipe.with_seed(1);
    const mlir::Syntax syntax = Random(1, recipe.name).pick(syntaxes);
    if (!recipe.breaks_rule) {
      check_round_trip(test, syntax);
    } else if (std::string text;
               attempt([&] { text = graph_to_mlir(test.graph, {syntax}); }).empty() &&
               recipe.verdict() == Verdict::error) {
      CHECK(!attempt([&] {
               run(mlir::read(text, "m.mlir"), test.inputs, with_plugin(test.options));
             }).empty());
    }
  }
}

TEST_CASE("mlir: random graphs survive the round trip in each syntax") {
  for (Index seed : range(60)) {
    INFO(seed);
    Random random(seed);
    check_round_trip(random_graph(random, 12), syntaxes[seed % syntaxes.size()]);
  }
}

TEST_CASE("mlir: each value of a narrow float is read as it was written") {
  using enum DType;
  for (const DType dtype : {Fp4E2M1, Fp6E2M3, Fp6E3M2, Fp8E4M3, Fp8E5M2, Fp8UE8M0, Fp16, Bf16}) {
    for (std::uint32_t bits = 0; bits<1U << bit_width(dtype); bits += bit_width(dtype)> 8 ? 7 : 1) {
      std::uint32_t again = 0;
      mlir::store_literal({}, {}, mlir::literal_text(reinterpret_cast<std::byte*>(&bits), dtype, 0),
                          dtype, reinterpret_cast<std::byte*>(&again));
      REQUIRE(again == bits);
    }
  }
}

TEST_CASE("mlir: a block-scaled constant is hexadecimal, the one form that LLVM reads") {
  RegionBuilder main;
  main.output(main.constant(tensor_of({block_scaled_type(DType::Fp6E3M2), {32}}, {1, 2})));
  CHECK(contains(graph_to_mlir(graph_of(main)), "dense<\"0x"));
}

TEST_CASE("mlir: names of any bytes stay text") {
  RegionBuilder main;
  const TensorType type{DType::Int32, {1}};
  const ValueId sum = main.add(
      Op::ADD,
      {main.input(type, "a\"}\n\xFF"), main.variable("7 up", type, scalar(DType::Int32, 2).data)},
      type);
  main.output(sum, "%0, @b");
  for (const mlir::Syntax syntax : syntaxes)
    check_round_trip({graph_of(main), {scalar(DType::Int32, 1)}}, syntax);
}

}  // namespace

}  // namespace tosaref::testing
