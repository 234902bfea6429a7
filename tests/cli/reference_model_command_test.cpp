#include <nlohmann/json.hpp>

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

TensorType pair_type() { return {Int32, {2}}; }

/// A test whose graph computes y = x + x, through a tensor called "copy".
struct Doubler : Folder {
  Doubler() {
    RegionBuilder main;
    const ValueId x = main.input(pair_type(), "x");
    const ValueId copy = main.add(Op::IDENTITY, {x}, pair_type());
    main.region.values[copy].name = "copy";
    main.output(main.add(Op::ADD, {copy, x}, pair_type()), "y");
    main.region.nodes.back().location = "net.py:7";
    write_graph(path / "g.tosa", graph_of(main));
    write_graph(path / "g.json", graph_of(main));
    write("x.npy", list(Int32, {1, -2}));
    write("desc.json", R"({"tosa_file": "g.tosa", "ifm_name": ["x"], "ifm_file": ["x.npy"],
                           "ofm_name": ["y"], "ofm_file": ["y.npy"]})");
  }

  [[nodiscard]] Outcome model(const std::string& flags = "") const {
    return run("tosa_reference_model " + flags);
  }
};

TEST_CASE_FIXTURE(Doubler, "command: runs desc.json in silence") {
  const Outcome outcome = model();
  CHECK(outcome.exit_code == 0);
  CHECK(outcome.text.empty());
  CHECK(read("y.npy", pair_type()) == are({2, -4}));
}

TEST_CASE_FIXTURE(Doubler, "command: flags override the descriptor, or replace it") {
  CHECK(model("--tosa_file g.json --ofm_name copy,y --ofm_file a.npy,b.npy --output_dir out")
            .exit_code == 0);
  CHECK(read("out/a.npy", pair_type()) == are({1, -2}));
  CHECK(read("out/b.npy", pair_type()) == are({2, -4}));
  write("desc.json", "broken");
  CHECK(model("--tosa_file g.tosa --ifm_name x --ifm_file x.npy --ofm_name y --ofm_file c.npy")
            .exit_code == 0);
  CHECK(has("c.npy"));
}

TEST_CASE_FIXTURE(Doubler, "command: takes the flags that Arm's runner passes") {
  CHECK(model("--tosa_level EIGHTK --operator_fbs absent.fbs --test_desc desc.json "
              "--precise_mode=1 -d ALL -l LOW -o log")
            .exit_code == 0);
  CHECK(contains(read("log"), "ADD"));
}

TEST_CASE_FIXTURE(Doubler,
                  "command: an overflow is explained and reported, and keeps an older output") {
  write("x.npy", list(Int32, {0, 1 << 30}));
  write("y.npy", "older");
  const Outcome outcome = model("--report why.json");
  CHECK(outcome.exit_code == 1);
  for (const char* part :
       {"ADD.no_overflow", "net.py:7", "1073741824 + 1073741824", "Graph result: UNPREDICTABLE."}) {
    CHECK_MESSAGE(contains(outcome.text, part), outcome.text);
  }
  CHECK(read("y.npy") == "older");
  const auto report = nlohmann::json::parse(read("why.json"));
  CHECK(report["version"] == 1);
  CHECK(report["verdict"] == "unpredictable");
  CHECK(report["diagnostics"][0]["element"][0] == 1);
}

TEST_CASE_FIXTURE(Doubler, "command: a missing, cut or wrong file is named, and leaves no output") {
  for (const char* name : {"desc.json", "g.tosa", "x.npy"}) {
    const std::string whole = read(name);
    for (const char* damage :
         {"rm {0}", "truncate -s 50 {0}", "cp g.json {0}.new && echo hello >{0}"}) {
      REQUIRE(run(fmt::format(fmt::runtime(damage), name)).exit_code == 0);
      const Outcome outcome = model();
      CHECK(outcome.exit_code == 3);
      CHECK_MESSAGE(contains(outcome.text, name), outcome.text);
      CHECK(!has("y.npy"));
      write(name, whole);
    }
  }
}

TEST_CASE_FIXTURE(Doubler, "command: outputs appear together or not at all") {
  CHECK(model("--ofm_name y,copy --ofm_file y.npy,x.npy/inside.npy").exit_code == 3);
  CHECK(run("ls -A").text == "desc.json\ng.json\ng.tosa\nx.npy\n");
}

TEST_CASE_FIXTURE(Doubler, "command: a report or a log never lands on a file of the test") {
  const std::string before = run("cksum *").text;
  for (const char* flags :
       {"--report g.tosa", "--report ./desc.json --bogus", "--report y.npy", "-o x.npy -d ALL"}) {
    CHECK_MESSAGE(model(flags).exit_code == 3, flags);
  }
  CHECK(run("cksum *").text == before);
}

TEST_CASE_FIXTURE(Doubler,
                  "command: a report that cannot be written, or a full disk, leaves nothing") {
  CHECK(model("--report .").exit_code == 3);
  // ThreadSanitizer writes a file in TMPDIR before main, where the limit would kill it.
  CHECK(run("ulimit -f 0; TMPDIR=absent tosa_reference_model").exit_code == 3);
  CHECK(run("ls -A").text == "desc.json\ng.json\ng.tosa\nx.npy\n");
  CHECK(run("tosaref info g.tosa >/dev/full").exit_code == 3);
}

TEST_CASE_FIXTURE(Doubler, "command: a mistyped flag replaces an older report") {
  CHECK(model("--report r.json").exit_code == 0);
  CHECK(model("--report r.json --bogus").exit_code == 3);
  CHECK(contains(read("r.json"), "--bogus"));
}

TEST_CASE_FIXTURE(Doubler, "command: the forms of a flag") {
  for (const char* flags :
       {"-p=1", "-p1", "-p 0", "--terminate_early true", "-d=NONE", "--threads 2"}) {
    CHECK_MESSAGE(model(flags).exit_code == 0, flags);
  }
  for (const char* flags :
       {"--report --validate_only", "--output_dir", "--profile=", "--precise_mode=yes"}) {
    CHECK_MESSAGE(model(flags).exit_code == 3, flags);
  }
  CHECK(contains(model("--test_desc g.tosa").text, "a graph file"));
}

TEST_CASE_FIXTURE(Doubler,
                  "tosaref: info does not guess the needs of a graph that it cannot check") {
  CHECK(contains(run("tosaref info g.tosa --max_tensor_size 1").text, "unknown"));
}

TEST_CASE_FIXTURE(Doubler, "command: --validate_only reads no input") {
  CHECK(run("rm x.npy && tosa_reference_model --validate_only 1 --profile PRO-INT").exit_code == 0);
  CHECK(!has("y.npy"));
}

TEST_CASE_FIXTURE(Doubler, "command: bad flags exit 3, and --help gives examples") {
  for (const char* flags : {"--engine=warp", "--threads=-1", "--nonsense", "--profile=EXT-BF16",
                            "--fp_format=%n", "stray"}) {
    CHECK_MESSAGE(model(flags).exit_code == 3, flags);
  }
  const Outcome help = model("--help");
  CHECK(help.exit_code == 0);
  CHECK(contains(help.text, "tosa_reference_model --test_desc"));
}

TEST_CASE_FIXTURE(Folder, "command: --dump_intermediates has Arm's layout, with int8 as numbers") {
  RegionBuilder main;
  main.output(main.add(Op::BITWISE_NOT, {main.input({Int8, {2, 2}}, "x")}, {Int8, {2, 2}}), "y");
  write_graph(path / "g.tosa", graph_of(main));
  write("x.npy", tensor_of({Int8, {2, 2}}, {-1, 0, 1, 2}));
  CHECK(
      run("tosa_reference_model --tosa_file g.tosa --ifm_file x.npy --ofm_file y.npy "
          "--dump_intermediates=1")
          .text ==
      "Node type: BITWISE_NOT ID: 0 Eval Count: 1 On next node list: 0 Evaluated: 1 Is marked: 0\n"
      "    Input[0]  Name: x DType=INT8 isValid=1 Rank=2 Shape=[2, 2, ]\n"
      "   Output[0]  Name: y DType=INT8 isValid=1 Rank=2 Shape=[2, 2, ]\n"
      "Name: y DType=INT8 isValid=1 Rank=2 Shape=[2, 2, ]\n"
      "[[ 0  -1 ]\n[ -2  -3 ]\n]\n\n");
}

TEST_CASE_FIXTURE(Folder, "command: variables are loaded and saved") {
  const TensorType type{Fp32, {1}};
  RegionBuilder main;
  const ValueId state = main.variable("state", type);
  const ValueId before = main.add(Op::VARIABLE_READ, {state}, type);
  main.connect(Op::VARIABLE_WRITE, {main.add(Op::ADD, {before, before}, type)}, {state});
  main.output(before, "y");
  write_graph(path / "g.tosa", graph_of(main));
  write("state.npy", scalar(Fp32, 3));
  const std::string command =
      "tosa_reference_model --tosa_file g.tosa --ofm_file y.npy --variable_name state "
      "--variable_file state.npy";
  CHECK(run(command).exit_code == 1);
  for (const double value : {3, 6}) {
    CHECK(run(command + " --initialize_variable_tensor_from_numpy=1").exit_code == 0);
    CHECK(read("y.npy", type) == are({value}));
    CHECK(read("state.npy", type) == are({2 * value}));
  }

  write("state.npy", scalar(Fp64, 0.1));
  CHECK(run(command + " --initialize_variable_tensor_from_numpy=1 -p").exit_code == 0);
  CHECK(read("state.npy", {Fp64, {1}}) == are({0.2}));
}

TEST_CASE_FIXTURE(Folder, "command: precise mode loads a bf16 variable that it has saved") {
  const TensorType type{Bf16, {1}};
  RegionBuilder main;
  const ValueId state = main.variable("state", type);
  const ValueId before = main.add(Op::IDENTITY, {state}, type);
  main.connect(Op::IDENTITY, {main.add(Op::RECIPROCAL, {before}, type)}, {state});
  main.output(before, "y");
  write_graph(path / "g.tosa", graph_of(main));
  write("state.npy", scalar(Bf16, 3));
  for (const double saved : {1.0 / 3, 3.0}) {
    CHECK(run("tosa_reference_model -p --tosa_file g.tosa --ofm_file y.npy --variable_name state "
              "--variable_file state.npy --initialize_variable_tensor_from_numpy")
              .exit_code == 0);
    CHECK(read("state.npy", {Fp64, {1}}) == are({saved}));
  }
}

TEST_CASE_FIXTURE(Doubler, "tosaref: info and bench") {
  const Outcome info = run("tosaref info desc.json");
  CHECK(info.exit_code == 0);
  for (const char* part : {"int32[2]", "ADD", "EIGHTK", "PRO-INT or PRO-FP"})
    CHECK_MESSAGE(contains(info.text, part), info.text);
  CHECK(nlohmann::json::parse(run("tosaref bench desc.json --json").text)["median_ms"].is_number());
  CHECK(!has("y.npy"));
}

TEST_CASE_FIXTURE(Doubler, "command: warns of an output that overwrites an input") {
  const Outcome outcome = model("--ofm_file ./x.npy");
  CHECK(outcome.exit_code == 0);
  CHECK(contains(outcome.text, "warning: descriptor.overwrites_input"));
  CHECK(model("--ofm_file x.npy --output_dir out").text.empty());
}

TEST_CASE_FIXTURE(Folder,
                  "command: warns of a uint8 picture, unless the graph takes it as unsigned") {
  write("x.npy", list(Int8, {-56, 1}));
  REQUIRE(run("sed -i s/i1/u1/ x.npy").exit_code == 0);
  for (const bool is_unsigned : {false, true}) {
    RegionBuilder main;
    const ValueId moved = main.add(Op::REVERSE, {main.input({Int8, {2}}, "x")}, {Int8, {2}});
    main.output(main.add(Op::CAST, {moved}, pair_type(), {.input_unsigned = is_unsigned}), "y");
    write_graph(path / "g.tosa", graph_of(main));
    for (const char* command :
         {"tosa_reference_model --tosa_file g.tosa --ifm_file x.npy --ofm_file y.npy",
          "rm -rf out && tosaref run g.tosa x.npy --output_dir out"}) {
      const Outcome outcome = run(command);
      CHECK(outcome.exit_code == 0);
      CHECK_MESSAGE(contains(outcome.text, "warning: npy.unsigned") != is_unsigned, outcome.text);
    }
    CHECK(read("y.npy", pair_type()) == are({1, is_unsigned ? 200.0 : -56.0}));
  }
}

TEST_CASE_FIXTURE(Folder, "tosaref: run and bench say that they assume zeros, or are strict") {
  RegionBuilder main;
  const TensorType type{Fp32, {1}};
  const ValueId unwritten = main.add(Op::VARIABLE_READ, {main.variable("cache", type)}, type);
  main.output(main.add(Op::ADD, {unwritten, main.input(type, "x")}, type), "y");
  write_graph(path / "g.tosa", graph_of(main));
  write("x.npy", scalar(Fp32, 3));
  write("desc.json", R"({"tosa_file": "g.tosa", "ifm_file": "x.npy", "ofm_file": "y.npy"})");
  CHECK(run("tosa_reference_model").exit_code == 1);
  for (const std::string command :
       {"tosaref bench desc.json --runs 3", "tosaref run g.tosa x.npy --output_dir out"}) {
    CHECK(run(command + " --strict_variables").exit_code == 1);
    const Outcome outcome = run(command);
    CHECK(outcome.exit_code == 0);
    CHECK(contains(outcome.text, "'cache' is read before"));
    CHECK(outcome.text.find("warning") == outcome.text.rfind("warning"));
  }
  CHECK(read("out/y.npy", type) == are({3}));
}

}  // namespace
}  // namespace tosaref::testing
