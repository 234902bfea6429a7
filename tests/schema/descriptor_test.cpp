#include "schema/descriptor/descriptor.h"

#include "schema/descriptor/test_meta.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

Descriptor parse(const std::string& text) {
  const Folder folder;
  folder.write("desc.json", text);
  return read_descriptor(folder / "desc.json");
}

TEST_CASE("descriptor: as editors save it") {
  const Descriptor read = parse(
      "\xEF\xBB\xBF{\r\n// mine\r\n\"tosa_file\": \"a b.tosa\", \"ifm_name\": \"x\",\r\n"
      "\"meta\": {\"ifm_name\": [1]}, \"ofm_name\": [\"y\", \"z\"]}\r\n");
  CHECK(read.tosa_file == "a b.tosa");
  CHECK(read.ifm_name == std::vector<std::string>{"x"});
  CHECK(read.ofm_name == std::vector<std::string>{"y", "z"});
}

TEST_CASE("descriptor: bounds are asked for under test_requirements alone") {
  CHECK(parse(R"({"test_requirements": {"bounds_file_required": true}})").bounds_file_required);
  CHECK(!parse(R"({"meta": {"bounds_file_required": true}})").bounds_file_required);
}

TEST_CASE_FIXTURE(Folder, "descriptor: a number that no integer holds is refused") {
  for (const std::string key : {R"("shape": [6e26])", R"("shape": [], "input_pos": -1e19)"}) {
    write(
        "desc.json",
        R"({"meta": {"data_gen": {"tensors": {"x": {"generator": "SPECIAL", "data_type": "INT8", )" +
            key + "}}}}}");
    CHECK(rules_broken_by([&] { read_test_meta(path / "desc.json"); }) == "descriptor.meta");
  }
}

TEST_CASE("descriptor: mistakes are named") {
  const auto refusal = [](const std::string& text) {
    return rules_broken_by([&] { parse(text); });
  };
  CHECK(refusal("") == "descriptor.json");
  CHECK(refusal(R"({"test_requirements": {"bounds_file_required": 1}})") == "descriptor.key");
  CHECK(refusal("[]") == "descriptor.json");
  CHECK(refusal(R"({"ifm_name": ["x",]})") == "descriptor.json");
  CHECK(refusal(R"({"ifm_name": [1]})") == "descriptor.key");
  CHECK(refusal(R"({"tosa_file": "a", "tosa_file": "b"})") == "descriptor.key");
  CHECK(refusal("{\"meta\": " + std::string(1'000'000, '[')) == "limit.nesting");
}

}  // namespace
}  // namespace tosaref::testing
