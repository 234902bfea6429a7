#include "reference_model/files/graph_file.h"
#include "schema/tensor/npy.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

TensorType samples(Index count) { return {Int32, {count, 2}}; }

/// add.tosa computes "a/b" = x + y, and twice.tosa computes z = x + x, on [1, 2].
struct Graphs : Folder {
  Graphs() {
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

TEST_CASE_FIXTURE(Graphs, "tosaref run: a folder, files, or one file") {
  CHECK(run("tosaref run twice.tosa in --output_dir a && tosaref run twice.tosa in/q.npy in/p.npy "
            "--output_dir b && "
            "tosaref run twice.tosa in/p.npy --output_dir c && diff -r a b")
            .exit_code == 0);
  CHECK(read("a/z/q.npy", samples(1)) == are({6, 8}));
  CHECK(read("c/z.npy", samples(1)) == are({2, 4}));
}

TEST_CASE_FIXTURE(Graphs,
                  "tosaref run: an array of samples gives an array, in either memory order") {
  CHECK(run("tosaref run twice.tosa all.npy --output_dir c --threads 3").exit_code == 0);
  CHECK(read_npy_shape(path / "c/z.npy", DType::Int8) == Shape{3, 1, 2});
  CHECK(read("c/z.npy", samples(3)) == are({2, 4, 6, 8, 10, 12}));
  CHECK(run("sed -i 's/False/True /' all.npy && tosaref run twice.tosa all.npy --output_dir f")
            .exit_code == 0);
  CHECK(read("f/z.npy", samples(3)) == are({2, 8, 4, 10, 6, 12}));
}

TEST_CASE_FIXTURE(Graphs, "tosaref run: several inputs, of which one may serve all samples") {
  CHECK(run("tosaref run add.tosa y=in/p.npy x=all.npy --output_dir out").exit_code == 0);
  CHECK(read("out/a_b.npy", samples(3)) == are({2, 4, 4, 6, 6, 8}));
  CHECK(contains(run("tosaref run add.tosa x=in y=all.npy --output_dir o").text, "samples.count"));
  CHECK(contains(run("cp -r in other && mv other/q.npy other/r.npy && tosaref run add.tosa x=in "
                     "y=other --output_dir o")
                     .text,
                 "samples.names"));
  CHECK(contains(run("tosaref run add.tosa x=in --output_dir o").text, "'y'"));
}

TEST_CASE_FIXTURE(Graphs,
                  "tosaref run: files are not paired with an array's rows, and subfolders count") {
  write("in/more/r.npy", list(Int32, {5, 6}));
  CHECK(contains(run("tosaref run add.tosa x=in y=all.npy --output_dir o").text, "samples.form"));
  write("one.npy", tensor_of({Int32, {1, 1, 2}}, {10}));
  CHECK(run("tosaref run add.tosa x=in/ y=one.npy --output_dir o").exit_code == 0);
  CHECK(read("o/a_b/more/r.npy", samples(1)) == are({15, 16}));
}

TEST_CASE_FIXTURE(Graphs, "tosaref run: an array of flat samples") {
  RegionBuilder main;
  main.output(main.input({Int8, {2, 2}}), "x");
  write_graph(path / "same.tosa", graph_of(main));
  write("flat.npy", tensor_of({Int8, {3, 4}}, {1}));
  CHECK(run("tosaref run same.tosa flat.npy --output_dir o").exit_code == 0);
  CHECK(read_npy_shape(path / "o/x.npy", DType::Int8) == Shape{3, 2, 2});
}

TEST_CASE_FIXTURE(
    Graphs, "tosaref run: a bad sample is named and leaves nothing, and nothing is overwritten") {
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

TEST_CASE_FIXTURE(Graphs, "tosaref run: each sample starts from the initial variables") {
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
