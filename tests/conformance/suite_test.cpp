#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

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

TEST_CASE_FIXTURE(Folder,
                  "suite: the quick one catches each wrong device, and passes the right one") {
  std::istringstream list(run("wrong_device").text);
  Index count = 0;
  for (std::string fault, op; list >> fault >> op; ++count) {
    INFO(fault);
    const auto conform = [&](const std::string& device) {
      return run(fmt::format("tosaref conform {} --sut 'wrong_device {} {{desc}} {{output_dir}}'",
                             op, device));
    };
    if (!has(op)) {
      // Each test takes a process, and the draft has hundreds of rows for a convolution.
      const char* version = op.ends_with("CONV2D") ? "--tosa_version 1.0" : "";
      REQUIRE(run(fmt::format("tosaref generate {0} --operator {0} {1}", op, version)).exit_code ==
              0);
      const Outcome control = conform("none");
      CHECK_MESSAGE(control.exit_code == 0, control.text);
    }
    // By its numbers, and not by a crash.
    const Outcome outcome = conform(fault);
    CHECK(outcome.exit_code == 1);
    CHECK_MESSAGE(contains(outcome.text, "' against the "), outcome.text);
  }
  CHECK(count >= 15);
}

TEST_CASE_FIXTURE(Folder, "suite: a device that takes the specification's liberties passes") {
  REQUIRE(run("tosaref generate suite --size full --operator matmul,avg_pool2d --name "
              "'fp*_set2,fp*_special'")
              .exit_code == 0);
  const Outcome outcome =
      run("tosaref conform suite --sut 'wrong_device liberties {desc} {output_dir}'");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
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

}  // namespace
}  // namespace tosaref::testing
