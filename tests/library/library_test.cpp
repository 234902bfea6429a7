// The public C and C++ interfaces, through the shared library alone.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <tosaref.hpp>

namespace {

using namespace tosaref;
using Ints = std::vector<std::int32_t>;

std::string graph_with(const std::string& block) {
  return R"({"version": {"_major": 1, "_minor": 0, "_patch": 2, "_draft": false},
             "regions": [{"name": "main", "blocks": [{"name": "main", )" +
         block + "}]}]}";
}

/// sum = total + x; total = sum; y = sum + sum. The total starts at [1, 2].
std::string accumulator() {
  return graph_with(R"("inputs": ["x"], "outputs": ["y"],
    "tensors": [{"name": "x", "type": "INT32", "shape": [2]},
                {"name": "sum", "type": "INT32", "shape": [2]},
                {"name": "y", "type": "INT32", "shape": [2]},
                {"name": "total", "type": "INT32", "shape": [2], "variable": true,
                 "data": [1, 0, 0, 0, 2, 0, 0, 0]}],
    "operators": [{"op": "ADD", "inputs": ["total", "x"], "outputs": ["sum"]},
                  {"op": "IDENTITY", "inputs": ["sum"], "outputs": ["total"]},
                  {"op": "ADD", "inputs": ["sum", "sum"], "outputs": ["y"],
                   "location": {"text": "net.py:7"}}])");
}

std::string unary(const std::string& op, const std::string& type) {
  const std::string rest = R"(", "shape": [2], "type": ")" + type + R"("})";
  return graph_with(R"("inputs": ["x"], "outputs": ["y"], "tensors": [{"name": "x)" + rest +
                    R"(, {"name": "y)" + rest + R"(], "operators": [{"op": ")" + op +
                    R"(", "inputs": ["x"], "outputs": ["y"]}])");
}

Model parse(const std::string& graph, const Options& options = {}) {
  return Model::parse(graph.data(), graph.size(), options);
}

template <class Work>
std::string rule_broken_by(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.diagnostics.front().rule;
  }
  return "";
}

TEST_CASE("library: a model with a dynamic size is specialised, and then again") {
  const Model generic = parse(graph_with(R"("inputs": ["x"], "outputs": ["y"],
    "tensors": [{"name": "x", "type": "INT64", "shape": [-1]},
                {"name": "y", "type": "INT64", "shape": [-1]}],
    "operators": [{"op": "ABS", "inputs": ["x"], "outputs": ["y"]}])"));
  using Longs = std::vector<std::int64_t>;
  CHECK(generic.outputs()[0].shape == Longs{-1});
  const Model model = generic.specialised("x", {5}).specialised("x", {2});
  CHECK(model.outputs()[0].shape == Longs{2});
  Session session(model);
  session.set_input("x", Longs{-(1LL << 60) - 1, 3});
  session.run();
  CHECK(session.output<std::int64_t>("y") == Longs{(1LL << 60) + 1, 3});
  CHECK(rule_broken_by([&] { return generic.specialised("x", {2, 2}); }) == "shapes.fit");
}

std::string rule_of(tosaref_error* error) {
  std::string rule = tosaref_error_field(error, 0, "rule");
  tosaref_error_free(error);
  return rule;
}

/// A session of the C interface, which has outlived its model.
std::shared_ptr<tosaref_session> c_session(const std::string& graph) {
  tosaref_model* model = nullptr;
  tosaref_session* session = nullptr;
  REQUIRE(tosaref_model_parse(graph.data(), graph.size(), nullptr, &model) == nullptr);
  REQUIRE(tosaref_session_new(model, &session) == nullptr);
  tosaref_model_free(model);
  return {session, tosaref_session_free};
}

TEST_CASE("library: a model describes its tensors, and gives any as an output") {
  const Model model = parse(accumulator(), {.outputs = {"sum", "y"}});
  const TensorInfo input = model.inputs().at(0);
  CHECK(input.name == "x");
  CHECK(input.dtype == TOSAREF_INT32);
  CHECK(input.shape == std::vector<std::int64_t>{2});
  CHECK(input.element_size == 4);
  CHECK(model.variables().at(0).name == "total");

  Session session(model);
  session.set_input("x", std::array{10, 20});
  session.run();
  CHECK(session.output<std::int32_t>("sum") == Ints{11, 22});
  CHECK(session.output<std::int32_t>("y") == Ints{22, 44});
}

TEST_CASE("library: variables persist in their own session, and can be set and reset") {
  const Model model = parse(accumulator());
  Session session(model);
  session.set_input("x", Ints{10, 20});
  session.run();
  session.run();
  CHECK(session.variable<std::int32_t>("total") == Ints{21, 42});
  CHECK(Session(model).variable<std::int32_t>("total") == Ints{1, 2});
  session.set_variable("total", Ints{5, 5});
  session.run();
  CHECK(session.output<std::int32_t>("y") == Ints{30, 50});
  session.reset_variables();
  CHECK(session.variable<std::int32_t>("total") == Ints{1, 2});
}

TEST_CASE("library: a variable is read and set by element") {
  Session session(parse(accumulator()));
  const auto set = [&](std::int64_t offset, std::int64_t value) {
    detail::check(tosaref_session_set_variable_element(session.handle(), "total", offset, value));
  };
  const auto get = [&](std::int64_t offset) {
    std::int64_t value = 0;
    detail::check(tosaref_session_get_variable_element(session.handle(), "total", offset, &value));
    return value;
  };
  set(1, -7);
  CHECK(session.variable<std::int32_t>("total") == Ints{1, -7});
  session.set_input("x", Ints{10, 20});
  session.run();
  CHECK(get(0) == 11);
  CHECK(get(1) == 13);
  set(0, 100);
  session.set_variable("total", Ints{5, 6});
  CHECK(get(0) == 5);
  set(0, 100);
  session.reset_variables();
  session.run();
  CHECK(get(0) == 11);
  CHECK(rule_broken_by([&] { set(2, 0); }) == "library.offset");
  CHECK(rule_broken_by([&] { return get(-1); }) == "library.offset");
  CHECK(rule_broken_by([&] { set(0, std::int64_t{1} << 32); }) == "library.value");
}

TEST_CASE("library: a failed run explains itself, keeps the variables and leaves no outputs") {
  Session session(parse(accumulator()));
  session.set_input("x", Ints{0, 0});
  session.run();
  session.set_input("x", Ints{0, 1 << 30});
  try {
    session.run();
    FAIL("it overflows");
  } catch (const Error& error) {
    CHECK(error.verdict == TOSAREF_UNPREDICTABLE);
    const Diagnostic& first = error.diagnostics.at(0);
    CHECK(first.rule == "ADD.no_overflow");
    CHECK(std::vector{first.op, first.node, first.location, first.tensor, first.element} ==
          std::vector<std::string>{"ADD", "2", "net.py:7", "y", "[1]"});
    CHECK(std::string(error.what()).find(first.found) != std::string::npos);
  }
  CHECK(session.variable<std::int32_t>("total") == Ints{1, 2});
  CHECK(rule_broken_by([&] { return session.output<std::int32_t>("y"); }) == "library.has_run");
}

TEST_CASE("library: a wrong name, type, size or option is refused") {
  Session session(parse(accumulator()));
  CHECK(rule_broken_by([&] { session.run(); }) == "library.inputs_set");
  CHECK(rule_broken_by([&] { session.set_input("z", Ints{1, 2}); }) == "library.name");
  CHECK(rule_broken_by([&] { session.set_input("x", Ints{1}); }) == "library.elements");
  CHECK(rule_broken_by([&] {
          session.set_input("x", std::array{1.F, 2.F});
        }) == "library.elements");
  CHECK(rule_broken_by([&] { return session.variable<float>("total"); }) == "library.elements");

  const auto with = [](const char* name, const char* value) {
    return rule_broken_by([&] { parse(unary("EXP", "FP32"), {.settings = {{name, value}}}); });
  };
  CHECK(with("thread", "1") == "options.name");
  CHECK(with("threads", "many") == "options.value");
  CHECK(with("profile", "PRO-FP").empty());
  CHECK(with("profile", "PRO-INT").starts_with("EXP."));
  CHECK(rule_broken_by([] { Model::load("absent.tosa"); }) == "file.readable");
}

TEST_CASE("library: precise mode takes the declared type and gives fp64") {
  Session session(parse(unary("RECIPROCAL", "FP16"), {.settings = {{"precise_mode", "1"}}}));
  session.set_input("x", std::array<std::uint16_t, 2>{0x4200, 0x4700});
  session.run();
  CHECK(session.output<double>("y") == std::vector{1. / 3, 1. / 7});
}

TEST_CASE("library: a datapath's overflows are counted") {
  const std::string file = std::filesystem::temp_directory_path() / "tosaref-library-datapath.json";
  std::ofstream(file)
      << R"({"format": "tosaref-datapath", "version": 1, "sums": [{"accumulator": {"bits": 8}}]})";
  Session session(parse(graph_with(R"("inputs": ["x"], "outputs": ["y"],
    "tensors": [{"name": "x", "type": "INT32", "shape": [2]},
                {"name": "y", "type": "INT32", "shape": [1]}],
    "operators": [{"op": "REDUCE_SUM", "inputs": ["x"], "outputs": ["y"],
                   "attribute_type": "ReduceSumAttribute", "attribute": {"axis": 0}}])"),
                        {.settings = {{"datapath", file}}}));
  std::filesystem::remove(file);
  session.set_input("x", Ints{100, 100});
  session.run();
  CHECK(session.output<std::int32_t>("y") == Ints{-56});
  CHECK(session.overflowed_sums() == 1);
  session.set_input("x", Ints{100, 27});
  session.run();
  CHECK(session.overflowed_sums() == 0);
}

TEST_CASE("library: a model does not depend on its file") {
  const std::string path = "library_test_graph.tosa";
  std::filesystem::copy_file(TOSAREF_SOURCE_DIR "/examples/edges/graph.tosa", path,
                             std::filesystem::copy_options::overwrite_existing);
  Session session(Model::load(path, {.outputs = {"filters"}}));
  std::ofstream(path, std::ios::trunc).close();
  std::filesystem::remove(path);
  session.set_input("picture", std::vector<std::int8_t>(256));
  session.run();
  CHECK(session.output<std::int8_t>("filters").at(1) == -2);
}

TEST_CASE("library: threads share a model") {
  const Model model = parse(accumulator());
  const auto count = [&](std::int32_t step) {
    Session session(model);
    session.set_input("x", Ints{step, 0});
    for (int i = 0; i < 1000; ++i) session.run();
    return session.variable<std::int32_t>("total");
  };
  auto other = std::async(std::launch::async, count, 3);
  CHECK(count(5) == Ints{5001, 2});
  CHECK(other.get() == Ints{3001, 2});
}

TEST_CASE("library: elements are integers, or a float's bits") {
  const auto through = [](const std::string& type, std::int64_t value) {
    const auto session = c_session(unary("IDENTITY", type));
    for (const int offset : {0, 1}) {
      if (auto* error = tosaref_session_set_input_element(session.get(), "x", offset, value))
        return rule_of(error);
    }
    if (auto* error = tosaref_session_run(session.get())) return rule_of(error);
    REQUIRE(tosaref_session_get_output_element(session.get(), "y", 1, &value) == nullptr);
    return std::to_string(value);
  };
  CHECK(through("INT8", -128) == "-128");
  CHECK(through("INT8", 255) == "-1");
  CHECK(through("INT8", 256) == "library.value");
  CHECK(through("INT8", -129) == "library.value");
  CHECK(through("INT4", 0xF) == "-1");
  CHECK(through("INT4", -8) == "run.input_values");
  CHECK(through("INT48", 0xFFFF'FFFF'FFFE) == "-2");
  CHECK(through("BOOL", 1) == "1");
  CHECK(through("BOOL", -1) == "library.value");
  CHECK(through("BF16", 0xBF80) == "49024");

  const auto session = c_session(unary("IDENTITY", "INT8"));
  CHECK(rule_of(tosaref_session_set_input_element(session.get(), "x", 2, 0)) == "library.offset");
  CHECK(rule_of(tosaref_session_set_input_element(session.get(), "x", 0, 0)).empty());
  CHECK(rule_of(tosaref_session_run(session.get())) == "library.inputs_set");
}

TEST_CASE("library: null is an error, never a crash") {
  tosaref_model* model = nullptr;
  tosaref_session* none = nullptr;
  const auto session = c_session(accumulator());
  for (tosaref_error* error :
       {tosaref_model_load(nullptr, nullptr, &model), tosaref_model_load("a", nullptr, nullptr),
        tosaref_model_parse(nullptr, 8, nullptr, &model), tosaref_session_new(nullptr, &none),
        tosaref_options_set(nullptr, "threads", "1"), tosaref_session_run(nullptr),
        tosaref_session_set_input(session.get(), nullptr, TOSAREF_INT32, Ints(2).data(), 2),
        tosaref_session_set_input(session.get(), "x", TOSAREF_INT32, nullptr, 2),
        tosaref_session_get_variable(session.get(), "total", TOSAREF_INT32, nullptr, 2)}) {
    CHECK(rule_of(error) == "library.argument");
  }
  CHECK(tosaref_model_tensor(nullptr, TOSAREF_INPUTS, 0) == nullptr);
  CHECK(tosaref_tensor_element_count(nullptr) == 0);
  CHECK(tosaref_error_verdict(nullptr) == TOSAREF_VALID);
}

}  // namespace
