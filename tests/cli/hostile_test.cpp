// Files that ask for too much, and runs that are cut short.

#include "conformance/suite.h"
#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

struct Capped : Folder {
  /// Returns the message, after a run with two seconds of the processor and 256 MiB.
  [[nodiscard]] std::string refusal(const std::string& flags) const {
#ifdef TOSAREF_SANITIZED
    const char* caps = "ulimit -t 20";  // a sanitizer reserves terabytes
#else
    const char* caps = "ulimit -t 2; ulimit -v 262144";
#endif
    const Outcome outcome = run(fmt::format("{}; tosa_reference_model {}", caps, flags));
    CHECK_MESSAGE((outcome.exit_code >= 1 && outcome.exit_code <= 3), outcome.text);
    return outcome.text;
  }

  [[nodiscard]] std::string refusal(const Graph& graph) const {
    write_graph(path / "g.tosa", graph);
    return refusal("--tosa_file g.tosa --ofm_name y --ofm_file y.npy --tosa_level NONE");
  }
};

Graph tiling(const Shape& multiples) {
  RegionBuilder main;
  const ValueId one = main.constant(tensor_of({Int32, Shape(multiples.size(), 1)}, {1}));
  main.output(main.add(Op::TILE, {one, main.shape(multiples)}, {Int32, multiples}), "y");
  return graph_of(main);
}

TEST_CASE_FIXTURE(Capped, "hostile: a huge tensor, and a size that overflows") {
  CHECK(contains(refusal(tiling({1 << 20, 1 << 20})), "past the limit of 8 GiB"));
  CHECK(contains(refusal(tiling({1 << 30, 1 << 30, 1 << 30})), "size_within_level"));
#ifndef TOSAREF_SANITIZED
  CHECK(contains(refusal(tiling({1 << 30})), "run.memory"));
#endif
}

TEST_CASE_FIXTURE(Capped, "hostile: a subgraph that calls itself") {
  const auto calling = [](const char* name) {
    RegionBuilder region(name);
    region.output(region.add(Op::COND_IF, {region.constant(scalar(Bool, 1))}, {Int32, {1}},
                             {.then_graph = "again", .else_graph = "again"}),
                  "y");
    return region.region;
  };
  const std::string text = refusal(Graph{.regions = {calling("main"), calling("again")}});
  CHECK_MESSAGE((text.starts_with("error: ") && contains(text, "'again'")), text);
}

TEST_CASE_FIXTURE(Capped, "hostile: JSON that is nested a million deep") {
  const std::string deep = std::string(1'000'000, '[') + std::string(1'000'000, ']');
  write("desc.json", R"({"meta": )" + deep + "}");
  CHECK(contains(refusal("--test_desc desc.json"), "limit.nesting"));
  write("g.json", R"({"regions": )" + deep + "}");
  write("desc.json", R"({"tosa_file": "g.json"})");
  CHECK(contains(refusal("--validate_only"), "g.json"));
}

/// Adds 1 to a stored variable of 256 KiB, whose file is both read and written.
struct Counter : Folder {
  Counter() {
    RegionBuilder main;
    const ValueId state = main.variable("state", type);
    const ValueId one = main.constant(scalar(Int32, 1));
    main.connect(Op::ADD, {state, one}, {state});
    main.output(main.add(Op::IDENTITY, {one}, {Int32, {1}}), "y");
    write_graph(path / "g.tosa", graph_of(main));
    write("state.npy", tensor_of(type, {0}));
    write("desc.json", R"({"tosa_file": "g.tosa", "ofm_file": ["y.npy"],
                           "variable_name": ["state"], "variable_file": ["state.npy"]})");
  }

  /// Fails unless the file is whole, and all from one run.
  [[nodiscard]] double count() const {
    const Numbers state = read("state.npy", type).numbers;
    CHECK(std::ranges::count(state, state.front()) == type.shape.count());
    return state.front();
  }

  TensorType type{Int32, {1 << 16}};
  std::string command = "tosa_reference_model --initialize_variable_tensor_from_numpy=1";
};

TEST_CASE_FIXTURE(Counter, "hostile: a full disk or an unwritable folder leaves the variable") {
  CHECK(run("ulimit -f 64; " + command).exit_code == 3);
  CHECK(run(command + " --output_dir g.tosa/out").exit_code == 3);
  CHECK(run("ls -A").text == "desc.json\ng.tosa\nstate.npy\n");
  CHECK(count() == 0);
  CHECK(run(command).exit_code == 0);
  CHECK(count() == 1);
}

TEST_CASE_FIXTURE(Counter,
                  "command: the state that is loaded is saved back, whatever the output folder") {
  CHECK(run(command + " --output_dir a && " + command + " --output_dir b").exit_code == 0);
  CHECK(count() == 2);
  CHECK(read("b/state.npy") == read("state.npy"));
  CHECK(run("tosa_reference_model --output_dir c").exit_code == 0);
  CHECK(count() == 2);
}

TEST_CASE_FIXTURE(Counter, "hostile: a kill at any moment leaves only whole files") {
  double before = 0;
  Index killed = 0;
  // Later and later, until ten runs have reached their end.
  for (Index microseconds = 100; before < 10; microseconds += microseconds / 50) {
    REQUIRE(microseconds < 5'000'000);
    killed +=
        run(fmt::format("timeout -s KILL {}e-6 {}", microseconds, command)).exit_code == 0 ? 0 : 1;
    const double after = count();
    CHECK((after == before || after == before + 1));
    if (has("y.npy")) CHECK(read("y.npy", {Int32, {1}}) == are({1}));
    before = after;
  }
  CHECK(killed > 0);
}

TEST_CASE_FIXTURE(Counter, "hostile: if the last file cannot take its place, the others go back") {
  CHECK(run(command + " --report " + std::string(300, 'r')).exit_code == 3);
  CHECK(count() == 0);
  CHECK(run("ls -A").text == "desc.json\ng.tosa\nstate.npy\n");
}

TEST_CASE_FIXTURE(Counter, "hostile: no other name for a file lets the report replace it") {
  CHECK(run(command + " --report new/../state.npy").exit_code == 3);
  CHECK(run("ln -s . here && " + command + " --report here/y.npy").exit_code == 3);
  CHECK(count() == 0);
  CHECK(!has("y.npy"));
}

TEST_CASE_FIXTURE(Folder, "hostile: two results never share a file") {
  OutputFiles files;
  for (const char* name : {"a", "b/../a"}) files.add(path / name, {as_bytes("text")});
  CHECK(rules_broken_by([&] { files.commit(); }) == "file.distinct");
  CHECK(!has("a"));
}

TEST_CASE_FIXTURE(Folder, "hostile: what a kill leaves is in no later command's way") {
  write("suite/.tosaref-123456/suite/desc.json", "");
  CHECK(run("tosaref generate suite --operator clz && tosaref conform suite").exit_code == 0);
}

TEST_CASE_FIXTURE(Folder, "hostile: no tensor's name leads out of the output folder") {
  RegionBuilder main;
  const ValueId x = main.input({Int32, {1}}, "../x");
  main.output(main.add(Op::ABS, {x}, {Int32, {1}}), "../../y");
  main.output(main.add(Op::CLZ, {x}, {Int32, {1}}), (path / "z").string());
  write_test(path / "a/test", {graph_of(main), {scalar(Int32, 1)}}, {});
  const Outcome outcome =
      run("cd a && tosaref run test/*.tosa test/*.npy --output_dir out/1 && "
          "tosaref hex test/desc.json --output_dir out/2 && "
          "tosaref extract test/desc.json --tensor ../../y --output_dir out/3 && "
          "tosa_reference_model --test_desc test/desc.json --output_dir out/4 --dump_dir out/5");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
  CHECK(run("find . -type f ! -path './a/test/*' ! -path './a/out/?/*'").text.empty());
}

}  // namespace
}  // namespace tosaref::testing
