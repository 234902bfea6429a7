#include "schema/json.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

struct Edges : Folder {
  Edges() { REQUIRE(run("cp '" TOSAREF_SOURCE_DIR "'/examples/edges/* .").exit_code == 0); }
};

TEST_CASE_FIXTURE(Edges, "flags: one thing has one flag in all commands") {
  CHECK(
      contains(run("tosaref run graph.tosa --count 3 -j 2 --output_dir three").text, "3 samples"));
  CHECK(Json::parse(run("tosaref bench desc.json --count 4 --jobs=1 --json").text)["runs"] == 4);
  CHECK(contains(run("tosaref run graph.tosa --tensor nothing").text, "no tensor 'nothing'"));
  CHECK(run("tosaref conform . --output_dir report && test -f report/results.json").exit_code == 0);
  CHECK(run("tosaref generate --name abs_int32 --threads 1 --output_dir s && test -f s/suite.json")
            .exit_code == 0);
  CHECK(run("tosaref convert --output g.mlir graph.tosa && test -s g.mlir").exit_code == 0);

  CHECK(contains(run("tosaref run --input picture.npy graph.tosa").text, "0 43 32 32"));
  for (const std::string command : {"stats", "prove", "compare g.mlir"}) {
    CHECK(run("tosaref " + command + " graph.tosa --input picture.npy").exit_code == 0);
    CHECK(contains(run("tosaref " + command + " graph.tosa --input none.npy").text, "none.npy"));
  }
}

TEST_CASE_FIXTURE(Edges, "flags: run and stats take a descriptor, with its inputs or with others") {
  const std::string of_picture = run("tosaref run graph.tosa picture.npy").text;
  CHECK(run("mkdir other && cd other && tosaref run ../desc.json").text == of_picture);
  CHECK(run("tosaref run .").text == of_picture);
  CHECK(run("tosaref run desc.json --seed 2").text == run("tosaref run graph.tosa --seed 2").text);
  CHECK(contains(run("tosaref run desc.json none.npy").text, "none.npy"));
  const Outcome stats = run("tosaref stats desc.json --json");
  CHECK(stats.exit_code == 0);
  CHECK(stats.text == run("tosaref stats graph.tosa picture.npy --json").text);
  const std::string graph = read("graph.tosa");
  for (const std::string command : {"stats .", "stats graph.tosa --against .", "prove ."}) {
    for (const char* file : {"graph.tosa", "desc.json"})
      CHECK(contains(run("tosaref " + command + " --html " + file).text, "a file of its own"));
  }
  CHECK(read("graph.tosa") == graph);
}

TEST_CASE_FIXTURE(Edges, "flags: a test's folder stands for its descriptor") {
  CHECK(run("tosaref hex . --output_dir vectors && test -s vectors/scores.hex").exit_code == 0);
  CHECK(run("tosa_reference_model --test_desc . --dump_dir dump").exit_code == 0);
  CHECK(run("tosaref diff . dump").exit_code == 0);
  CHECK(contains(run("tosaref convert . desc.json").text, "would overwrite"));
}

TEST_CASE_FIXTURE(Edges, "flags: diff warns that a graph alone has other inputs than a dump") {
  REQUIRE(run("tosa_reference_model --dump_dir dump").exit_code == 0);
  CHECK(contains(run("tosaref diff graph.tosa dump").text, "diff.random_inputs"));
  CHECK(!contains(run("tosaref diff graph.tosa dump --input picture.npy").text, "random"));
}

TEST_CASE_FIXTURE(Edges, "flags: a slip is answered with what may be meant") {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"run graph.tosa --ouput_dir out", "Did you mean --output_dir?"},
      {"run graph.tosa --output-dir=out", "Did you mean --output_dir?"},
      {"run graph.tosa -seed 2", "Did you mean --seed?"},
      {"run graph.tosa -threads 2", "Did you mean --threads?"},
      {"run graph.tosa -jobs 2", "Did you mean --jobs?"},
      {"run graph.tosa --jbos 2", "Did you mean --jobs?"},
      {"confrom .", "Did you mean conform?"},
      {"infer_shapes", "Did you mean infer-shapes?"},
      {"bench graph.tosa picture.npy", "--input"}};
  for (const auto& [command, hint] : slips) {
    const Outcome outcome = run("tosaref " + command);
    CHECK_MESSAGE((outcome.exit_code == 3 && contains(outcome.text, hint)), outcome.text);
  }
  for (const std::string command : {"run graph.tosa --colour", "go"})
    CHECK(!contains(run("tosaref " + command).text, "Did you mean"));
}

TEST_CASE_FIXTURE(Folder, "flags: every program has the version of the build") {
  for (const std::string program :
       {"tosaref", "tosaref run", "tosa_reference_model", "tosa_verify", "infer_shapes"})
    CHECK_MESSAGE(contains(run(program + " --version").text, "tosaref " TOSAREF_VERSION), program);
}

TEST_CASE_FIXTURE(Folder, "flags: bash completes commands and flags") {
  const auto completed = [&](const std::string& line) {
    write("try.bash", "source '" TOSAREF_SOURCE_DIR "/cli/completions/tosaref.bash'; COMP_WORDS=(" +
                          line +
                          "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tosaref $COMP_WORDS; "
                          "echo ${COMPREPLY[*]}");
    return run("bash try.bash").text;
  };
  CHECK(completed("tosaref con") == "convert conform\n");
  CHECK(completed("tosaref conform suite --re") == "--report_dir --resume\n");
  CHECK(completed("tosaref fuzz --j") == "--jobs\n");
  CHECK(completed("tosaref run --cou") == "--count\n");
  CHECK(completed("tosa_verify --imp") == "--imp_result_file\n");
  CHECK(completed("tosaref run ne") == "\n");
}

TEST_CASE_FIXTURE(Edges, "flags: a device cannot be given the descriptor's variables") {
  const Outcome outcome =
      run("tosaref diff desc.json --initialize_variable_tensor_from_numpy "
          "--sut 'tosa_reference_model --test_desc {desc} --output_dir {output_dir}'");
  CHECK(outcome.exit_code == 3);
  CHECK(contains(outcome.text, "the graph's own variables"));
}

TEST_CASE_FIXTURE(Folder,
                  "commands: a name that JSON cannot hold, or a later version, is refused") {
  const std::string function = R"(
    func.func @main(%x: tensor<2xi32> {tosa.tensor_name = "a\FF"}) -> tensor<2xi32> {
      %y = tosa.bitwise_not %x : (tensor<2xi32>) -> tensor<2xi32>
      return %y : tensor<2xi32>
    })";
  write("odd.mlir", function);
  const Outcome saved = run("tosaref run odd.mlir --save_tests t");
  CHECK(saved.exit_code == 3);
  CHECK(contains(saved.text, "not UTF-8"));
  write("later.mlir", R"(module attributes {tosa.fbs_version = "2.0.0"} {)" + function + "}");
  CHECK(contains(run("tosaref info later.mlir").text, "not run: mlir.version"));
}

}  // namespace
}  // namespace tosaref::testing
