#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

std::string example(const std::string& name) {
  return fmt::format("tosa_reference_model --output_dir . --test_desc '{}/examples/{}/desc.json'",
                     TOSAREF_SOURCE_DIR, name);
}

TEST_CASE_FIXTURE(Folder, "examples: the files are those that make_examples writes") {
  const Outcome outcome = run(fmt::format(
      "make_examples && for file in */*; do cmp $file '{}/examples/'$file || exit 1; done",
      TOSAREF_SOURCE_DIR));
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
}

TEST_CASE_FIXTURE(Folder, "examples: edges") {
  // Six of 14 columns see a step of 200, times 4 or 3, divided by 8.
  CHECK(run(example("edges")).exit_code == 0);
  CHECK(read("output.npy", {DType::Int8, {4}}) == are({0, 43, 32, 32}));
}

TEST_CASE_FIXTURE(Folder, "examples: DynamicStitch, with and without its plug-in") {
  const Outcome without = run(example("dynamic_stitch"));
  CHECK(without.exit_code == 3);
  CHECK(contains(without.text, "--custom_op_lib_path"));

  const std::string command =
      example("dynamic_stitch") + " --custom_op_lib_path '" TOSAREF_EXAMPLE_PLUGIN "'";
  CHECK(run(command).exit_code == 0);
  CHECK(read("output.npy", {DType::Fp32, {4, 2}}) == are({0, 1, 2, 3, 4, 5, 6, 7}));

  write("bad.npy", list(DType::Int32, {0, 4}));
  const Outcome bad =
      run(command + fmt::format(" --ifm_file '{}',odd.npy,even_rows.npy,odd_rows.npy",
                                (path / "bad.npy").string()));
  CHECK(bad.exit_code == 1);
  CHECK_MESSAGE(contains(bad.text, "index 1 of list 0 is 4"), bad.text);
}

TEST_CASE_FIXTURE(Folder, "examples: an exception from a plug-in becomes a diagnostic") {
  write("throws.cpp", R"(#include <tosaref_plugin.h>
    const tosaref_custom_operator stitch{"tosaref.example", "DynamicStitch", nullptr,
                                         [](const tosaref_custom_call*) -> int { throw 1; }};
    const tosaref_plugin plugin{TOSAREF_PLUGIN_VERSION, 1, &stitch};
    const tosaref_plugin* tosaref_get_plugin() { return &plugin; })");
  REQUIRE(run("c++ -shared -fPIC -I '" TOSAREF_SOURCE_DIR "/include' throws.cpp -o throws.so")
              .exit_code == 0);
  const Outcome outcome = run(example("dynamic_stitch") + " --custom_op_lib_path throws.so");
  CHECK(outcome.exit_code == 3);
  CHECK_MESSAGE(contains(outcome.text, "plugin.returns"), outcome.text);
}

TEST_CASE_FIXTURE(Folder, "examples: tosaref hex writes the testbench's vectors") {
  // A quarter of 0, 2, -2, 6, -6, 521, 522 and -503, with halves going up, less 3.
  CHECK(run("tosaref hex '" TOSAREF_SOURCE_DIR
            "/examples/testbench/desc.json' --output_dir . --per_line 4")
            .exit_code == 0);
  CHECK(read("result.hex").ends_with("\nfffdfefd\n807f7ffc\n"));
}

TEST_CASE_FIXTURE(Folder, "examples: a plug-in for Arm's model is named as such") {
  write("arm.c", "int getCustomOpCreationFuncs(void) { return 0; }\n");
  REQUIRE(run("cc -shared -fPIC arm.c -o arm.so").exit_code == 0);
  const Outcome outcome = run(example("dynamic_stitch") + " --custom_op_lib_path arm.so");
  CHECK(outcome.exit_code == 3);
  CHECK_MESSAGE(contains(outcome.text, "Arm's"), outcome.text);
}

}  // namespace
}  // namespace tosaref::testing
