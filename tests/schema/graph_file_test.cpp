#include "reference_model/files/graph_file.h"

#include "schema/tensor/packing.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;
using namespace std::string_literals;

Buffer buffer_of(const std::string& text) { return Buffer::copy_of(as_bytes(text)); }

Graph constants_graph() {
  RegionBuilder main;
  main.output(main.constant(list(Int4, {-7, 7, 1})));
  main.output(main.constant(list(Int48, {-0x1p47, 5})));
  main.output(main.add(Op::REVERSE, {main.constant(list(Fp32, {1, 2}))}, {Fp32, {2}}));
  return graph_of(main);
}

void check_constants(const Graph& graph) {
  const std::vector<Tensor> outputs = run(graph);
  CHECK(Exactly(outputs[0]) == are({-7, 7, 1}));
  CHECK(Exactly(outputs[1]) == are({-0x1p47, 5}));
  CHECK(Exactly(outputs[2]) == are({2, 1}));
}

TEST_CASE("graph file: int4 is packed low nibble first, and int48 in six bytes") {
  CHECK(as_text(pack(Int4, list(Int4, {1, -1, 2}).data)) == "\xF1\x02");
  CHECK(as_text(pack(Int48, list(Int48, {-2}).data)) == "\xFE\xFF\xFF\xFF\xFF\xFF");
}

TEST_CASE("graph file: binary, JSON, and constants outside the flatbuffer") {
  check_constants(parse_graph(serialize_graph(constants_graph())));
  check_constants(parse_graph(serialize_graph(constants_graph(), ConstantPlacement::outside)));
  check_constants(parse_graph(buffer_of(graph_to_json(constants_graph()))));
}

TEST_CASE("graph file: a file of over 2 GB") {
  // The padding is a hole, so it takes no room.
  const Folder folder;
  write_file(folder / "big.tosa",
             serialize_graph(constants_graph(), ConstantPlacement::outside).bytes());
  std::filesystem::resize_file(folder / "big.tosa", Index{5} << 30);
  check_constants(read_graph(folder / "big.tosa"));
}

TEST_CASE("graph file: every attribute survives both forms") {
  for (const Recipe& recipe : catalogue(SuiteSize::quick)) {
    if (!contains(recipe.name, "_tiny") && !contains(recipe.name, "_rank2")) continue;
    const TestCase test = recipe.with_seed(1);
    const Graph read = parse_graph(buffer_of(graph_to_json(test.graph)));
    CHECK_MESSAGE(Exactly(run(read, test.inputs, with_plugin()).back()) ==
                      Exactly(run(test.graph, test.inputs, with_plugin()).back()),
                  recipe.name);
  }
}

TEST_CASE("graph file: other kinds of file are named") {
  const auto found = [](const std::string& contents) {
    const auto failures = attempt([&] { parse_graph(buffer_of(contents)); });
    REQUIRE(failures.size() == 1);
    CHECK(failures[0].verdict == Verdict::not_run);
    return to_string(failures[0]);
  };
  CHECK(contains(found(""), "empty"));
  CHECK(contains(found("ML\xEFR\x0BMLIR22\0"s), "mlir-opt"));
  CHECK(contains(found("\x1C\0\0\0TFL3\0\0\0\0"s), "TFLite"));
  Graph old = constants_graph();
  old.version = {0, 80, 0};
  CHECK(contains(found(std::string(as_text(serialize_graph(old)))), "0.80"));
}

TEST_CASE("graph file: a cut file is refused, unless only padding is lost") {
  const Buffer whole = serialize_graph(constants_graph(), ConstantPlacement::outside);
  for (Index size : range(whole.size() - 7)) {
    CHECK(!rules_broken_by([&] {
             run(parse_graph(Buffer::copy_of(whole.bytes().first(size))));
           }).empty());
  }
}

TEST_CASE("graph file: a damaged file ends in a verdict") {
  const std::vector<Recipe> recipes = catalogue(SuiteSize::quick);
  Random random(1);
  Index refused = 0;
  for (Index trial = 0; trial < 4000; ++trial) {
    const Recipe& recipe = recipes[random.between(0, std::ssize(recipes) - 1)];
    if (!contains(recipe.name, "_count_holds")) continue;
    const TestCase test = recipe.with_seed(1);
    const Buffer whole = serialize_graph(test.graph);
    for (Index round = 0; round < 50; ++round) {
      const Buffer damaged = Buffer::copy_of(whole.bytes());
      const Index offset = random.between(0, whole.size() - 1);
      damaged.data()[offset] = static_cast<std::byte>(random.pick({0, 1, 2, 5, 127, 255}));
      const Options small{.limits = {.tensor_bytes = 1 << 20, .iterations = 100}};
      refused += attempt([&] { run(parse_graph(damaged), test.inputs, small); }).empty() ? 0 : 1;
    }
  }
  CHECK(refused > 1000);
}

TEST_CASE("graph file: large packed constants are read in pieces, and written back as they were") {
  // More elements than one piece holds.
  const Shape shape{1031, 64};
  const Numbers values{1, -3, 0, 2, 4, -1, 3};
  for (const DType dtype : {Int4, Int48, Fp4E2M1, Fp6E2M3, BlockFp4E2M1, BlockFp6E3M2}) {
    const Tensor constant = tensor_of({dtype, shape}, values);
    RegionBuilder main;
    main.output(main.constant(constant));
    const Buffer file = serialize_graph(graph_of(main));
    CHECK(Exactly(run(parse_graph(file)).front()) == Exactly(constant));
    CHECK(as_text(serialize_graph(parse_graph(file))) == as_text(file));
  }
}

}  // namespace
}  // namespace tosaref::testing
