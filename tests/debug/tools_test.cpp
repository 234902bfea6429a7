// Dumps, explain, extract and reduce.

#include <sstream>

#include "conformance/suite.h"
#include "debug/diff/diff.h"
#include "debug/excerpt.h"
#include "debug/explain.h"
#include "tests/debug/networks.h"

namespace tosaref::testing {
namespace {

using enum DType;
using Json = nlohmann::json;

constexpr const char* dump = "tosa_reference_model --test_desc test/desc.json --dump_dir dump ";

TEST_CASE_FIXTURE(Bench, "dump: each iteration has its file, in run order") {
  write_test(path / "test", looping_network(), {});
  REQUIRE(run(dump + std::string("--dump_name 'doub*d,looped'")).exit_code == 0);
  const Json tensors = Json::parse(read("dump/index.json"))["tensors"];
  REQUIRE(tensors.size() == 4);
  CHECK(tensors[2] ==
        Json::parse(R"({"name": "doubled", "file": "loop_body-doubled.2.npy", "operator": "ADD",
      "type": "int32", "shape": [4], "location": "", "region": "loop/body", "node": 2, "iteration": 2})"));
  CHECK(read("dump/loop_body-doubled.1.npy", {Int32, {4}}) == are({4, 8, 12, 16}));
  CHECK(read("dump/looped.npy", {Int32, {4}}) == are({8, 16, 24, 32}));
}

TEST_CASE_FIXTURE(Bench, "dump: it replaces an earlier dump, and nothing else") {
  write_test(path / "test", looping_network(), {});
  write("dump/y.npy", "mine");
  CHECK(run(dump).exit_code == 3);
  CHECK(run("ls -A dump").text == "y.npy\n");
  CHECK(run(dump + std::string("--dump_operator while_loop")).exit_code == 0);
  CHECK(run(dump + std::string("--dump_name count")).exit_code == 0);
  CHECK(run("ls -A dump").text == "count.npy\nindex.json\ny.npy\n");
  CHECK(read("dump/y.npy") == "mine");
  CHECK(run(dump + std::string("--dump_name absent")).exit_code == 3);

  // A dump that stops half-way has no index, and the next one clears it away.
  CHECK(run("rm dump/count.npy && mkdir -p dump/count.npy/a").exit_code == 0);
  CHECK(run(dump + std::string("--dump_name looped,count")).exit_code == 3);
  CHECK(!has("dump/index.json"));
  CHECK(run("rm -r dump/count.npy && " + std::string(dump) + "--dump_name count").exit_code == 0);
  CHECK(run("ls -A dump").text == "count.npy\nindex.json\ny.npy\n");

  // A file of an earlier dump stays if it is this run's input.
  CHECK(run(dump + std::string("--dump_name looped")).exit_code == 0);
  CHECK(run(dump + std::string("--dump_name count --ifm_file ../dump/looped.npy")).exit_code == 0);
  CHECK(has("dump/looped.npy"));
}

TEST_CASE_FIXTURE(Bench,
                  "dump: any name stays inside the folder, and a breach keeps what came before") {
  RegionBuilder main;
  const TensorType type{Int32, {1}};
  ValueId x = main.input(type);
  for (const char* name : {"../a", "___a", "___A", "overflows"}) {
    x = main.add(Op::ADD, {x, x}, type);
    main.region.values[x].name = name;
  }
  main.output(x);
  write_test(path / "test", {graph_of(main), {scalar(Int32, 1 << 27)}}, {});
  CHECK(run(dump).exit_code == 1);
  const Json index = Json::parse(read("dump/index.json"));
  CHECK(index["verdict"] == "unpredictable");
  REQUIRE(index["tensors"].size() == 3);
  CHECK(index["tensors"][1]["file"] == "___a.npy");
  for (Index i : range(3)) {
    CHECK(read(Path("dump") / index["tensors"][i]["file"].get<std::string>(), type) ==
          are({std::ldexp(1, 28 + static_cast<int>(i))}));
  }

  const Outcome explained = run("tosaref explain test/desc.json --tensor overflows --at 0");
  CHECK(explained.exit_code == 1);
  CHECK(contains(explained.text, "0x40000000"));
  CHECK(contains(explained.text, "ADD.no_overflow"));
  CHECK(run("tosaref diff test/desc.json dump").exit_code == 2);
  CHECK(run("tosaref extract test/desc.json --tensor overflows --output_dir one").exit_code == 0);
  CHECK(run("tosa_reference_model --test_desc one/desc.json").exit_code == 1);
}

/// Each step, without its padding and its hex.
std::string steps_in(const std::string& text) {
  std::istringstream lines(text.substr(text.find("\n\n")));
  std::string steps;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.substr(0, line.find(" 0x")));
    for (std::string word; words >> word;) steps += word + " ";
    if (!line.empty()) steps.back() = ';';
  }
  return steps;
}

TEST_CASE_FIXTURE(Bench, "explain: the steps of an average are those of the specification") {
  const LoneOperator pool(
      Op::AVG_POOL2D,
      {tensor_of({Int8, {1, 1, 3, 1}}, {9, -127, -126}), scalar(Int8, 1), scalar(Int8, -3)},
      {{Int8, {1, 1, 2, 1}}},
      {.kernel = {1, 2}, .stride = {1, 1}, .pad = {0, 0, 0, 0}, .acc_type = Int32});
  write_test(path / "test", pool.test_case(), {});
  const Outcome outcome =
      run("tosaref explain test/desc.json --tensor result-0 --at '[0, 0, 1, 0]'");
  CHECK(steps_in(outcome.text) ==
        "'result-0'[0, 0, 1, 0];"
        "read input[0, 0, 1, 0] = -127;subtract -127 - 1 = -128;add 0 + -128 = -128;"
        "read input[0, 0, 2, 0] = -126;subtract -126 - 1 = -127;add -128 + -127 = -255;"
        "divide 2147483650 / 2 = 1073741825;multiply -255 * 1073741825 = -273804165375;"
        "round -273804165375 + 1073741824 = -272730423551;shift -272730423551 >> 31 = -128;"
        "add -128 + -3 = -131;clip -131 to [-128, 127] = -128;result = -128;");
  CHECK(contains(outcome.text, "0xffffff01 int32"));
  for (const char* flags : {"--tensor result-0 --at 0,0,2,0", "--tensor result-0 --at 1",
                            "--tensor z --at 0", "--tensor result-0 --at 0,0,0,0 --iteration 1"}) {
    CHECK(run(std::string("tosaref explain test/desc.json ") + flags).exit_code == 3);
  }
}

TEST_CASE_FIXTURE(Bench, "explain: a narrow float shows its rounding, and a loop any iteration") {
  const LoneOperator add(Op::ADD, {list(Fp16, {2048}), list(Fp16, {1})}, {{Fp16, {1}}}, {});
  write_test(path / "add", add.test_case(), {});
  CHECK(steps_in(run("tosaref explain add/desc.json --tensor result-0 --at 0").text) ==
        "'result-0'[0];read input1[0] = 2048;read input2[0] = 1;add 2048 + 1 = 2049;round 2049 = "
        "2048;result = 2048;");

  write_test(path / "loop", looping_network(), {});
  CHECK(contains(
      run("tosaref explain loop/desc.json --region loop/body --iteration 2 --tensor doubled --at 3")
          .text,
      "16 + 16"));
}

TEST_CASE_FIXTURE(Bench, "debug: every operator can be explained, extracted and compared") {
  std::set<std::pair<Op, Index>> seen;
  Index count = 0;
  for (const Recipe& recipe : catalogue(SuiteSize::quick)) {
    if (recipe.rule != nullptr || recipe.op == Op::CUSTOM ||
        !seen.emplace(recipe.op, count++ % 3).second)
      continue;
    CAPTURE(recipe.name);
    const Path folder = path / recipe.name;
    write_test(folder, recipe.with_seed(1), {}, true);
    const Subject subject(folder / "desc.json", {}, false);
    const Value& output = *subject.model.outputs().front();
    const Path file = Path("expected") / subject.files.descriptor.ofm_file.front();
    CHECK(tosaref::diff(subject, {folder / "expected"}).first() == nullptr);

    const Region& main = subject.graph().regions.front();
    const auto gives_it = [&](const Node& node) {
      return std::ranges::count(values_of(main, node.outputs), &output) > 0;
    };
    const auto node = std::ranges::find_if(main.nodes, gives_it);
    if (node == main.nodes.end() || is_constant_node(node->op)) continue;
    extract(subject, {}, {output.name}, folder / "one");
    CHECK(read(folder / "one" / file, output.type) == read(folder / file, output.type));
    if (is_control_flow(node->op)) continue;

    const std::string text = explain(subject, {output.name}, Shape(output.type.shape.size())).text;
    const bool may_read_nothing = node->op == Op::ARGMAX;  // along an axis of size 1
    CHECK_MESSAGE((may_read_nothing || contains(text, "\n  read ")), text);
  }
  CHECK(seen.size() > 150);
}

TEST_CASE_FIXTURE(Bench, "extract: a name that is not UTF-8 is no internal error") {
  RegionBuilder main;
  const Tensor x = list(DType::Int32, {-3});
  const ValueId middle = main.add(Op::ABS, {main.input(x.type)}, x.type);
  main.region.values[middle].name = "caf\xE9";
  main.output(main.add(Op::CLZ, {middle}, x.type), "y");
  write_test(path / "test", {graph_of(main), {x}}, {});
  CHECK(run("tosaref extract test/desc.json --tensor y --output_dir one && tosaref conform one")
            .exit_code == 0);
}

TEST_CASE_FIXTURE(Bench, "extract: a range has its operators, its real input and its result") {
  prepare(quantized_network, {});
  CHECK(run("tosaref extract test/desc.json --from pool --tensor mix/out --output_dir cut").text ==
        "5 operators in cut/desc.json\n");
  CHECK(run("cmp cut/conv_out.npy device/conv_out.npy && cmp cut/expected/mix_out.npy "
            "device/mix_out.npy && "
            "tosaref conform cut")
            .exit_code == 0);
  CHECK(run("tosaref extract test/desc.json --tensor pool --output_dir cut").exit_code == 3);
  CHECK(run("tosaref extract test/desc.json --from wide --tensor mix/out --output_dir other")
            .exit_code == 3);
  CHECK(!has("other"));
}

TEST_CASE_FIXTURE(Bench, "reduce: it keeps the way of failing, and all that it takes") {
  write_test(path / "test", quantized_network(), {});
  write("device.sh", R"(ops=$(tosaref info "$1")
    case $ops in *TABLE*) case $ops in *AVG_POOL2D*) exit 7; esac; esac
    case $ops in *CONV2D*) exit 8; esac
    tosa_reference_model --test_desc "$1" --output_dir "$2")");
  const Outcome outcome =
      run("tosaref reduce test/desc.json --sut 'sh device.sh {desc} {output_dir}'");
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
  CHECK(contains(outcome.text, "With 2 operators, the device exited with 7"));
  CHECK(run("sh device.sh reduced/desc.json out").exit_code == 7);

  const std::string reduce = "tosaref reduce test/desc.json --output_dir other --sut ";
  CHECK(run(reduce + "'tosa_reference_model --test_desc {desc} --output_dir {output_dir}'")
            .exit_code == 1);
  CHECK(contains(
      run("tosaref reduce test/desc.json --output_dir typo --sut 'false {desc} {output_dir}'").text,
      "It passed no part"));
  CHECK(run(reduce + "'absent {desc} {output_dir}'").exit_code == 3);
  CHECK(!has("other"));
}

}  // namespace
}  // namespace tosaref::testing
