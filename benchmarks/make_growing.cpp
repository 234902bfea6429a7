// Writes tests for benchmarks/growth.py into the folder that is its argument: KIND/1 and KIND/10,
// where the second is ten times as large in one respect.

#include "conformance/catalogue/draw.h"
#include "conformance/suite.h"
#include "core/region_builder.h"

namespace {

using namespace tosaref;
using enum Op;

const TensorType& small() {
  static const TensorType type{DType::Int32, {2, 2}};
  return type;
}

/// The last output is always called "y".
TestCase finished(RegionBuilder& main, ValueId last, std::vector<Region> subgraphs = {}) {
  main.output(last, "y");
  subgraphs.insert(subgraphs.begin(), main.region);
  TestCase test{{.regions = std::move(subgraphs)}};
  for (const ValueId id : main.region.inputs) test.inputs.push_back(tensor_of(main.type(id), {0}));
  return test;
}

TestCase operators(Index scale) {
  RegionBuilder main;
  ValueId last = main.input(small());
  for (Index i : range(5000 * scale)) {
    last = i % 4 == 3 ? main.add(REVERSE, {last}, small())
                      : main.add(ADD, {last, main.constant(tensor_of(small(), {1}))}, small());
  }
  return finished(main, last);
}

TestCase inputs_and_outputs(Index scale) {
  RegionBuilder main;
  for (Index left = 2000 * scale; left > 0; --left)
    main.output(main.add(ABS, {main.input(small())}, small()));
  return finished(main, main.add(ABS, {main.region.inputs.back()}, small()));
}

TestCase branches(Index scale) {
  RegionBuilder main;
  const ValueId condition = main.input({DType::Bool, {}});
  ValueId last = main.input(small());
  std::vector<Region> subgraphs;
  for (Index i : range(2000 * scale)) {
    const std::string name = fmt::format("branch-{}", i);
    subgraphs.push_back(adding_region(name, {small()}, 1));
    last = main.add(COND_IF, {condition, last}, small(), {.then_graph = name, .else_graph = name});
  }
  return finished(main, last, subgraphs);
}

TestCase variables(Index scale) {
  RegionBuilder main;
  const TensorType type{DType::Fp32, {2, 2}};
  ValueId last = main.input(type);
  for (Index i : range(2000 * scale)) {
    const ValueId variable = main.variable(fmt::format("variable-{}", i), type);
    main.connect(VARIABLE_WRITE, {last}, {variable});
    last = main.add(VARIABLE_READ, {variable}, type);
  }
  return finished(main, last);
}

TestCase iterations(Index scale) {
  RegionBuilder main;
  const TensorType type{DType::Int32, {}};
  const ValueId last =
      main.add(WHILE_LOOP, {main.input(type)}, type, {.cond_graph = "cond", .body_graph = "body"});
  return finished(main, last,
                  {below_region("cond", {type}, 2000 * static_cast<double>(scale)),
                   adding_region("body", {type}, 1)});
}

TestCase elements(Index scale) {
  RegionBuilder main;
  const TensorType type{DType::Int32, {scale, 1024, 2048}};
  const ValueId x = main.input(type);
  return finished(main, main.add(ADD, {x, main.add(REVERSE, {x}, type, {.axis = 2})}, type));
}

}  // namespace

int main(int argc, char** argv) {
  const Path folder = argc > 1 ? argv[1] : ".";
  for (const Index scale : {1, 10}) {
    const auto write = [&](const char* kind, const TestCase& test, const std::string& name = "") {
      write_test(folder / kind / std::to_string(scale) / name, test, {});
    };
    write("operators", operators(scale));
    write("inputs_and_outputs", inputs_and_outputs(scale));
    write("branches", branches(scale));
    write("variables", variables(scale));
    write("iterations", iterations(scale));
    write("elements", elements(scale));
    const TestCase tiny = plain_sketch(ABS, find_operator(ABS)->rows.front()).test_case();
    for (Index i : range(2000 * scale)) write("tests", tiny, std::to_string(i));
  }
}
