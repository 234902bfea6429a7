#include "reference_model/files/graph_file.h"
#include "schema/json.h"
#include "schema/tensor/npy.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

TensorType samples(Index count) { return {Int32, {count, 2}}; }

/// add.tosa computes "a/b" = x + y, and twice.tosa computes z = x + x, on [1, 2].
struct Samples : Folder {
  Samples() {
    for (const bool has_two : {false, true}) {
      RegionBuilder main;
      const ValueId x = main.input(samples(1), "x");
      main.output(main.add(Op::ADD, {x, has_two ? main.input(samples(1), "y") : x}, samples(1)),
                  has_two ? "a/b" : "z");
      write_graph(path / (has_two ? "add.tosa" : "twice.tosa"), graph_of(main));
    }
    write("in/p.npy", list(Int32, {1, 2}));
    write("in/q.npy", list(Int32, {3, 4}));
    write("in/notes.txt", "not a sample");
    write("all.npy", tensor_of({Int16, {3, 2}}, {1, 2, 3, 4, 5, 6}));
  }
};

TEST_CASE_FIXTURE(Samples, "tosaref run: a folder, files, or one file") {
  CHECK(run("tosaref run twice.tosa in --output_dir a && tosaref run twice.tosa in/q.npy in/p.npy "
            "--output_dir b && "
            "tosaref run twice.tosa in/p.npy --output_dir c && diff -r a b")
            .exit_code == 0);
  CHECK(read("a/z/q.npy", samples(1)) == are({6, 8}));
  CHECK(read("c/z.npy", samples(1)) == are({2, 4}));
}

TEST_CASE_FIXTURE(Samples,
                  "tosaref run: a sequence feeds outputs back, from zeros or from a file") {
  const std::string summing = "tosaref run add.tosa x=all.npy --feed a/b=y ";
  CHECK(run(summing + "--output_dir a && " + summing + "y=in/q.npy --output_dir b").exit_code == 0);
  CHECK(read("a/a_b.npy", samples(3)) == are({1, 2, 4, 6, 9, 12}));
  CHECK(read("b/a_b.npy", samples(3)) == are({4, 6, 7, 10, 12, 16}));

  write("frames/2.npy", list(Int32, {1, 2}));
  write("frames/10.npy", list(Int32, {30, 40}));
  CHECK(run("tosaref run add.tosa x=frames --feed a/b=y --ofm_name y --output_dir e").exit_code ==
        0);
  CHECK(read("e/y/10.npy", samples(1)) == are({1, 2}));
  CHECK(!has("e/a_b"));

  const std::string doubling = "tosaref run twice.tosa in/p.npy --feed z=x --steps ";
  CHECK(run(doubling + "3 --output_dir c").exit_code == 0);
  CHECK(read("c/z.npy", samples(3)) == are({2, 4, 4, 8, 8, 16}));
  CHECK(
      contains(run(doubling + "3").text, "input  x int32[1, 2]: 4 8\noutput z int32[1, 2]: 8 16"));
  CHECK(contains(run(doubling + "40 --output_dir d").text, "in sample 29"));
  CHECK(!has("d/z.npy"));

  for (const auto& [words, cause] :
       {std::pair{"x=all.npy --feed a=y", "'a' is no output; they are 'a/b'"},
        {"x=all.npy --feed y=a/b", "has the input first"},
        {"x=all.npy --feed a/b=z", "names no input"},
        {"x=all.npy --feed a/b=y,a/b=y", "'y' twice"},
        {"x=all.npy y=all.npy --feed a/b=y", "3 samples for 'y'"},
        {"x=all.npy --feed a/b=y --steps 2", "3 samples for 2 steps"}}) {
    const Outcome outcome = run(std::string("tosaref run add.tosa ") + words);
    CHECK(outcome.exit_code == 3);
    CHECK_MESSAGE(contains(outcome.text, cause), outcome.text);
  }
}

TEST_CASE_FIXTURE(Samples, "tosaref run: a sequence carries variables, and tensors that grow") {
  const TensorType type{Fp32, {1}};
  RegionBuilder main;
  const ValueId total = main.variable("total", type, scalar(Fp32, 10).data);
  const ValueId sum =
      main.add(Op::ADD, {main.add(Op::VARIABLE_READ, {total}, type), main.input(type)}, type);
  main.connect(Op::VARIABLE_WRITE, {sum}, {total});
  main.output(sum, "sum");
  write_graph(path / "total.tosa", graph_of(main));
  write("x.npy", tensor_of({Fp32, {3, 1}}, {1, 2, 3}));
  CHECK(run("tosaref run total.tosa x.npy --output_dir apart && "
            "tosaref run total.tosa x.npy --sequence --output_dir carried")
            .exit_code == 0);
  CHECK(read("apart/sum.npy", {Fp32, {3, 1}}) == are({11, 12, 13}));
  CHECK(read("carried/sum.npy", {Fp32, {3, 1}}) == are({11, 13, 16}));

  RegionBuilder growing;
  const ValueId old = growing.input({Fp32, {-1}}, "old");
  growing.output(growing.add(Op::CONCAT, {old, growing.input(type, "x")}, {Fp32, {-1}}), "new");
  write_graph(path / "growing.tosa", graph_of(growing));
  write("seven.npy", scalar(Fp32, 7));
  const std::string command = "tosaref run growing.tosa x=x.npy --feed new=old --output_dir grown";
  CHECK(contains(run(command).text, "sequence.first_value"));
  CHECK(run(command + " old=seven.npy").exit_code == 0);
  CHECK(read("grown/new/2.npy", {Fp32, {4}}) == are({7, 1, 2, 3}));
}

TEST_CASE_FIXTURE(Folder, "tosaref bench: each layer has its products, its bytes and its engine") {
  RegionBuilder main;
  const ValueId zero = main.constant(scalar(Int8, 0));
  const ValueId product = main.add(
      Op::MATMUL, {main.input({Int8, {1, 2, 3}}), main.input({Int8, {1, 3, 5}}), zero, zero},
      {Int32, {1, 2, 5}});
  main.output(main.add(Op::CLZ, {product}, {Int32, {1, 2, 5}}), "y");
  write_graph(path / "g.tosa", graph_of(main));
  const auto report = nlohmann::json::parse(run("tosaref bench g.tosa --runs 500 --json").text);
  CHECK(report["cpu_ms"] > 0);
  REQUIRE(report["layers"].size() == 2);
  CHECK(report["layers"][0]["macs"] == 2 * 3 * 5);
  CHECK(report["layers"][0]["bytes"] == 6 + 15 + 1 + 40);
  CHECK(report["layers"][0]["by_kernel"] == true);
  CHECK(contains(run("tosaref bench g.tosa --runs 3").text, "0          80     no  CLZ -> y"));
}

TEST_CASE_FIXTURE(Samples,
                  "tosaref run: an array of samples gives an array, in either memory order") {
  CHECK(run("tosaref run twice.tosa all.npy --output_dir c --threads 3").exit_code == 0);
  CHECK(read_npy_shape(path / "c/z.npy", DType::Int8) == Shape{3, 1, 2});
  CHECK(read("c/z.npy", samples(3)) == are({2, 4, 6, 8, 10, 12}));
  CHECK(run("sed -i 's/False/True /' all.npy && tosaref run twice.tosa all.npy --output_dir f")
            .exit_code == 0);
  CHECK(read("f/z.npy", samples(3)) == are({2, 8, 4, 10, 6, 12}));
}

TEST_CASE_FIXTURE(Samples, "tosaref run: several inputs, of which one may serve all samples") {
  CHECK(run("tosaref run add.tosa y=in/p.npy x=all.npy --output_dir out").exit_code == 0);
  CHECK(read("out/a_b.npy", samples(3)) == are({2, 4, 4, 6, 6, 8}));
  CHECK(contains(run("tosaref run add.tosa x=in y=all.npy --output_dir o").text, "samples.count"));
  CHECK(contains(run("cp -r in other && mv other/q.npy other/r.npy && tosaref run add.tosa x=in "
                     "y=other --output_dir o")
                     .text,
                 "samples.names"));
  CHECK(contains(run("tosaref run add.tosa x=in --output_dir o").text, "'y'"));
}

TEST_CASE_FIXTURE(Samples,
                  "tosaref run: files are not paired with an array's rows, and subfolders count") {
  write("in/more/r.npy", list(Int32, {5, 6}));
  CHECK(contains(run("tosaref run add.tosa x=in y=all.npy --output_dir o").text, "samples.form"));
  write("one.npy", tensor_of({Int32, {1, 1, 2}}, {10}));
  CHECK(run("tosaref run add.tosa x=in/ y=one.npy --output_dir o").exit_code == 0);
  CHECK(read("o/a_b/more/r.npy", samples(1)) == are({15, 16}));
}

TEST_CASE_FIXTURE(Samples, "tosaref run: an array of flat samples") {
  RegionBuilder main;
  main.output(main.input({Int8, {2, 2}}), "x");
  write_graph(path / "same.tosa", graph_of(main));
  write("flat.npy", tensor_of({Int8, {3, 4}}, {1}));
  CHECK(run("tosaref run same.tosa flat.npy --output_dir o").exit_code == 0);
  CHECK(read_npy_shape(path / "o/x.npy", DType::Int8) == Shape{3, 2, 2});
}

TEST_CASE_FIXTURE(
    Samples, "tosaref run: a bad sample is named and leaves nothing, and nothing is overwritten") {
  write("big.npy", tensor_of(samples(3), {0, 0, 0, 0, 0, 1 << 30}));
  const Outcome outcome = run("tosaref run twice.tosa big.npy --output_dir out");
  CHECK(outcome.exit_code == 1);
  CHECK_MESSAGE(contains(outcome.text, "in sample 2"), outcome.text);
  CHECK(
      run("truncate -s -1 all.npy && tosaref run twice.tosa all.npy --output_dir out").exit_code ==
      3);
  CHECK(run("ls -A out").text.empty());
  write("out/z/mine", "");
  CHECK(run("tosaref run twice.tosa in --output_dir out").exit_code == 3);
}

TEST_CASE_FIXTURE(Samples, "tosaref run: each sample starts from the initial variables") {
  const TensorType type{Fp32, {1}};
  RegionBuilder main;
  const ValueId state = main.variable("state", type, scalar(Fp32, 10).data);
  const ValueId sum =
      main.add(Op::ADD, {main.add(Op::VARIABLE_READ, {state}, type), main.input(type)}, type);
  main.connect(Op::VARIABLE_WRITE, {sum}, {state});
  main.output(sum, "y");
  write_graph(path / "state.tosa", graph_of(main));
  write("x.npy", list(Fp32, {1, 2, 3}));
  CHECK(run("tosaref run state.tosa x.npy --output_dir out --threads 1").exit_code == 0);
  CHECK(read("out/y.npy", {Fp32, {3}}) == are({11, 12, 13}));
}

}  // namespace
}  // namespace tosaref::testing
