// The commands that need nothing but a graph.
#include <nlohmann/json.hpp>

#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

struct Graphs : Folder {
  /// A function from %x and %y to %r, all of the type !T.
  void function(const Path& name, std::string_view type, std::string_view body) const {
    write(name,
          fmt::format("!T = {}\nfunc.func @main(%x: !T, %y: !T) -> !T {{\n{}\nreturn %r : !T\n}}\n",
                      type, body));
  }

  static std::string binary(std::string_view result, std::string_view name,
                            std::string_view operands) {
    return fmt::format("{} = tosa.{} {} : (!T, !T) -> !T\n", result, name, operands);
  }

  void check(const std::string& command, int exit_code, std::string_view part = "") const {
    const Outcome outcome = run("tosaref " + command);
    CHECK_MESSAGE((outcome.exit_code == exit_code && contains(outcome.text, part)), command, "\n",
                  outcome.text);
  }
};

TEST_CASE_FIXTURE(Graphs, "run: random inputs are legal, and the same for one seed") {
  write("g.mlir", R"(
    func.func @main(%rows: tensor<1x5x1xi32>, %at: tensor<5xi16>, %d: tensor<1x5x1xi32>) -> tensor<1x5x1xi32> {
      %s = tosa.const_shape values(dense<[1, 5]> : tensor<2xindex>) : () -> !tosa.shape<2>
      %0 = tosa.cast %at : (tensor<5xi16>) -> tensor<5xi32>
      %1 = tosa.reshape %0, %s : (tensor<5xi32>, !tosa.shape<2>) -> tensor<1x5xi32>
      %2 = tosa.scatter %rows, %1, %d : (tensor<1x5x1xi32>, tensor<1x5xi32>, tensor<1x5x1xi32>) -> tensor<1x5x1xi32>
      %3 = tosa.intdiv %2, %d : (tensor<1x5x1xi32>, tensor<1x5x1xi32>) -> tensor<1x5x1xi32>
      %4 = tosa.add %2, %rows : (tensor<1x5x1xi32>, tensor<1x5x1xi32>) -> tensor<1x5x1xi32>
      return %4 : tensor<1x5x1xi32>
    })");
  check("run g.mlir --random 50 --save_tests tests --output_dir out", 0, "50 samples");
  CHECK(has("out/result-0/49.npy"));
  check("conform tests", 0, "50 passed");
  CHECK(run("tosaref run g.mlir --seed 3").text == run("tosaref run g.mlir --seed 3").text);
  CHECK(run("tosaref run g.mlir --seed 3").text != run("tosaref run g.mlir --seed 4").text);
}

TEST_CASE_FIXTURE(Graphs, "commands: a bare graph stands for a descriptor") {
  function("g.mlir", "tensor<?xi32>",
           binary("%sum", "add", "%x, %y") + binary("%r", "sub", "%sum, %y"));
  check("bench g.mlir --runs 3", 0, "one inference");
  check("explain g.mlir --tensor sum --at 3 --dynamic_size 4", 0, "g.mlir:3:8");
  check("run g.mlir --seed 5 --output_dir device", 0);
  check("diff g.mlir device --seed 5", 0);
  check("diff g.mlir device --seed 6", 1);
  check("extract g.mlir --tensor sum --output_dir one --mlir llvm22", 0);
  CHECK(contains(read("one/test.mlir"), "tosa.add"));
  check("conform one --sut 'tosa_reference_model --test_desc {desc} --output_dir {output_dir}'", 0);
  check(
      R"x(reduce g.mlir --mlir generic --sut '! grep -q tosa.sub "$(dirname {desc})/test.mlir" && tosa_reference_model --test_desc {desc} --output_dir {output_dir}')x",
      0, "SUB");
  CHECK(!contains(read("reduced/test.mlir"), "tosa.add"));
}

TEST_CASE_FIXTURE(Graphs, "compare: a zero point that is an input stays legal") {
  function("g.mlir", "tensor<1xf16>", "%r = tosa.negate %x, %y, %y : (!T, !T, !T) -> !T");
  check("compare g.mlir g.mlir", 0, "agree on 32");
}

TEST_CASE_FIXTURE(Graphs, "compare: it reads a pipe, and says what it has tolerated") {
  function("a.mlir", "tensor<99xf32>",
           binary("%sum", "add", "%x, %y") + binary("%r", "add", "%sum, %y"));
  function("b.mlir", "tensor<99xf32>",
           binary("%sum", "add", "%y, %y") + binary("%r", "add", "%sum, %x"));
  check("convert b.mlir - | tosaref compare a.mlir - --extreme 0", 0, "within the tolerance");
}

TEST_CASE_FIXTURE(Graphs, "convert: the suffix decides, and info describes each form alike") {
  function("g.mlir", "tensor<3xbf16>",
           "%c = arith.constant dense<[1.0, 2.0, 3.0]> : !T\n" + binary("%r", "add", "%x, %c"));
  check("convert g.mlir g.tosa && tosaref convert g.tosa g.json && tosaref convert g.json h.mlir",
        0);
  check("compare g.mlir h.mlir --bit_exact", 0);
  const auto info = nlohmann::json::parse(run("tosaref info g.tosa --json").text);
  CHECK(info["needs"]["extensions"] == nlohmann::json::array({"EXT-BF16"}));
  CHECK(info["inputs"][1] ==
        nlohmann::json::parse(R"({"name": "y", "type": "bf16", "shape": [3]})"));
  CHECK(info["operators"]["ADD"] == 1);
  check("convert g.mlir - --elide 2", 0, "__elided__");
  check("convert g.mlir g.mlir", 3, "overwrite");
  check("convert g.mlir g.txt", 3, ".mlir");
}

TEST_CASE_FIXTURE(Graphs,
                  "compare: integers must be equal, and the first tensor that differs is named") {
  const auto with = [&](const Path& name, const char* middle, const char* operands) {
    function(name, "tensor<8xi32>",
             binary("%0", "maximum", operands) + binary("%1", middle, "%0, %y") +
                 binary("%r", "bitwise_xor", "%1, %x"));
  };
  with("a.mlir", "bitwise_and", "%x, %y");
  with("same.mlir", "bitwise_and", "%y, %x");
  check("compare a.mlir same.mlir", 0, "no proof");
  function("b.mlir", "tensor<8xi32>",
           binary("%5", "maximum", "%x, %y") + binary("%6", "bitwise_and", "%5, %y") +
               "%7 = tosa.reverse %6 axis(0) : (!T) -> !T\n" +
               binary("%r", "bitwise_xor", "%7, %x"));
  check("compare a.mlir b.mlir", 1, "The output 'r' differs");
  check("compare difference/desc.json b.mlir", 1, "difference-2");

  const auto clamping = [&](const Path& name, const char* first, int most) {
    function(name, "tensor<64xi8>",
             fmt::format("{0} = tosa.clamp %x min_val(0 : i8) max_val({1} : i8) : (!T) -> !T\n",
                         first, most) +
                 binary("%r", "bitwise_xor", std::string(first) + ", %y"));
  };
  clamping("six.mlir", "%0", 6);
  clamping("seven.mlir", "%4", 7);
  check("compare six.mlir seven.mlir", 1, "differs is '4' (seven.mlir:3:6), from CLAMP");
  check("compare a.mlir six.mlir", 3, "compare.inputs");
}

TEST_CASE_FIXTURE(Graphs, "compare: floats may round otherwise, and special values are tried") {
  function("left.mlir", "tensor<64xf32>",
           binary("%0", "add", "%x, %y") + binary("%r", "add", "%0, %y"));
  function("right.mlir", "tensor<64xf32>",
           binary("%0", "add", "%y, %y") + binary("%r", "add", "%x, %0"));
  check("compare left.mlir right.mlir --extreme 0", 0);
  check("compare left.mlir right.mlir --bit_exact", 1);
  function("propagate.mlir", "tensor<64xf32>", binary("%r", "maximum", "%x, %y"));
  function("ignore.mlir", "tensor<64xf32>", binary("%r", "maximum", "%x, %y nan_mode<IGNORE>"));
  check("compare propagate.mlir ignore.mlir", 1, "extreme input");
}

TEST_CASE_FIXTURE(Graphs, "compare: an input is skipped only if the first graph is unpredictable") {
  function("safe.mlir", "tensor<64xi32>", "%r = tosa.identity %x : (!T) -> !T");
  function("risky.mlir", "tensor<64xi32>",
           binary("%0", "add", "%x, %y") + binary("%r", "sub", "%0, %y"));
  check("compare risky.mlir safe.mlir", 0, "Skipped");
  check("compare safe.mlir risky.mlir", 1, "second graph is unpredictable");
  write("big.npy", list(DType::Int32, Numbers(64, 0x1p30)));
  check("compare risky.mlir safe.mlir x=big.npy y=big.npy", 4, "Undecided");
}

}  // namespace

}  // namespace tosaref::testing
