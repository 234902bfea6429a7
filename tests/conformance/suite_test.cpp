#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

TEST_CASE_FIXTURE(Folder, "suite: the quick one covers every type row, and this model passes it") {
  const Outcome made = run("tosaref generate suite --expected");
  CHECK_MESSAGE(std::regex_search(made.text, std::regex(R"(covering (\d{4}) of \1 type rows)")),
                made.text);
  const Outcome outcome =
      run("tosaref conform suite --custom_op_lib_path '" TOSAREF_EXAMPLE_PLUGIN "'");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
  CHECK(outcome.text.ends_with(" passed, 0 failed\n"));
}

/// Runs the quick suite on each device of the list, and returns what it has said of each.
std::map<std::string, Folder::Outcome> verdicts_on(const Folder& folder, const std::string& list,
                                                   const std::string& flags = "") {
  if (!folder.has("suite")) REQUIRE(folder.run("tosaref generate suite").exit_code == 0);
  std::map<std::string, Folder::Outcome> verdicts;
  std::istringstream lines(folder.run("mutant " + list).text);
  for (std::string name, tests; lines >> name && std::getline(lines, tests);) {
    REQUIRE(!verdicts.contains(name));
    verdicts[name] = folder.run(fmt::format(
        "tosaref conform {} {} --sut 'mutant {} {{desc}} {{output_dir}}'", tests, flags, name));
  }
  return verdicts;
}

TEST_CASE_FIXTURE(Folder, "suite: the quick one fails each device with a fault, by its numbers") {
  const auto verdicts = verdicts_on(*this, "faults");
  CHECK(verdicts.size() >= 100);
  for (const auto& verdict : verdicts)
    CHECK_MESSAGE((verdict.second.exit_code == 1 &&
                   contains(verdict.second.text, ": wrong result, such as") &&
                   !contains(verdict.second.text, "  the device ")),
                  verdict.first, "\n", verdict.second.text);
}

TEST_CASE_FIXTURE(Folder, "suite: the quick one passes each device that takes a freedom") {
  const auto verdicts = verdicts_on(*this, "freedoms");
  CHECK(verdicts.size() >= 15);
  for (const auto& verdict : verdicts)
    CHECK_MESSAGE(verdict.second.exit_code == 0, verdict.first, "\n", verdict.second.text);
  // Each does differ from tosaref.
  for (const auto& verdict : verdicts_on(*this, "freedoms", "--bit_exact"))
    CHECK_MESSAGE(contains(verdict.second.text, ": wrong result, such as"), verdict.first);
}

TEST_CASE_FIXTURE(Folder, "suite: a seed fixes the bytes, whatever the filters and the jobs") {
  REQUIRE(run("tosaref generate a --operator add,matmul -j 1 && "
              "tosaref generate b --operator matmul -j 3 && "
              "tosaref generate c --operator matmul --seed 2")
              .exit_code == 0);
  CHECK(run("diff -r a/operators/matmul b/operators/matmul").exit_code == 0);
  CHECK(run("diff -rq b/operators c/operators").exit_code == 1);
}

TEST_CASE_FIXTURE(Folder, "suite: a device with one profile can run all that is made for it") {
  REQUIRE(run("tosaref generate suite --profile PRO-INT --operator rescale,cast,conv2d,while_loop")
              .exit_code == 0);
  const Outcome outcome =
      run("tosaref conform suite --sut 'tosa_reference_model --profile PRO-INT --test_desc {desc} "
          "--output_dir {output_dir}'");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
  CHECK(!has("suite/operators/while_loop"));
}

TEST_CASE_FIXTURE(Folder, "suite: nothing is overwritten, and a refusal leaves nothing") {
  write("mine/notes.txt", "keep");
  CHECK(run("tosaref generate mine --operator abs").exit_code == 3);
  CHECK(run("tosaref generate other --name nothing_is_called_this").exit_code == 3);
  CHECK(run("find . -mindepth 1").text == "./mine\n./mine/notes.txt\n");
  CHECK(run("mkdir empty && cd empty && tosaref generate . --operator abs && tosaref conform .")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(Folder,
                  "suite: what the draft has removed is tested only by name, and info says so") {
  CHECK(run("tosaref generate none --name 'cast_to_*'").exit_code == 3);
  REQUIRE(run("tosaref generate suite --operator cast_to_block_scaled").exit_code == 0);
  CHECK(run("tosaref conform suite").exit_code == 0);
  CHECK(contains(run("tosaref info $(ls suite/*/*/*_random/desc.json | head -1)").text,
                 "Removed     CAST_TO_BLOCK_SCALED"));
}

TEST_CASE_FIXTURE(Folder,
                  "suite: each valid test of a variable has a twin that needs only IDENTITY") {
  REQUIRE(
      run("tosaref generate suite --operator variable,variable_read,variable_write").exit_code ==
      0);
  Index twins = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(path / "suite/operators")) {
    const Path& test = entry.path();
    if (test.filename() != "test.tosa" || contains(test.string(), "_broken") ||
        contains(test.string(), "_as_identity"))
      continue;
    ++twins;
    for (const Region& region :
         read_graph(test.parent_path().string() + "_as_identity/test.tosa").regions) {
      for (const Node& node : region.nodes) CHECK(!to_string(node.op).starts_with("VARIABLE"));
      for (const Value& value : region.values) CHECK((!value.is_variable || value.has_data()));
    }
  }
  CHECK(twins >= 60);
}

}  // namespace
}  // namespace tosaref::testing
