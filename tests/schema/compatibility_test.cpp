// Graph files from older and newer writers.
#include <flatbuffers/idl.h>

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
  REQUIRE_MESSAGE(contains(text, old), old);
  return text.replace(text.find(old), old.size(), replacement);
}

/// y = int32(x), from an int8.
constexpr const char* cast_json = R"({
  "version": {"_major": 1, "_minor": 0, "_patch": 0, "_draft": false},
  "regions": [{"name": "main", "blocks": [{
    "inputs": ["x"], "outputs": ["y"],
    "tensors": [{"name": "x", "shape": [1], "type": "INT8"},
                {"name": "y", "shape": [1], "type": "INT32"}],
    "operators": [{"op": "CAST", "inputs": ["x"], "outputs": ["y"],
                   "attribute_type": "CastAttribute", "attribute": {}}]}]}]})";

/// Each table of that file, and the text after which a field of it can stand.
constexpr auto tables = std::to_array<std::array<const char*, 2>>({
    {"TosaGraph", "{"},
    {"Version", R"("version": {)"},
    {"TosaRegion", R"("regions": [{)"},
    {"TosaBasicBlock", R"("blocks": [{)"},
    {"TosaTensor", R"("tensors": [{)"},
    {"TosaOperator", R"("operators": [{)"},
    {"CastAttribute", R"("attribute": {)"},
});

std::string with_field(const std::string& place, const std::string& field) {
  return replaced(cast_json, place, place + field + ",");
}

/// The flatbuffer that a writer with another schema makes.
std::string compiled(const std::string& json, const std::string& schema) {
  flatbuffers::Parser parser;
  REQUIRE_MESSAGE((parser.Parse(schema.c_str()) && parser.ParseJson(json.c_str())), parser.error_);
  return {reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()),
          parser.builder_.GetSize()};
}

Graph graph_in(const std::string& file) { return parse_graph(Buffer::copy_of(as_bytes(file))); }

Exactly cast_of_minus_one(const std::string& file) {
  return run(graph_in(file), {scalar(Int8, -1)}).front();
}

std::string reason_to_refuse(const std::string& file) {
  const std::vector<Diagnostic> faults = attempt([&] { graph_in(file); });
  REQUIRE(verdict_of(faults) == Verdict::not_run);
  return to_string(faults.front());
}

TEST_CASE("compatibility: a field of a newer schema is refused in any table, unless it is unset") {
  for (const auto& [table, place] : tables) {
    INFO(std::string(table));
    std::string schema(as_text(map_file(TOSAREF_SOURCE_DIR "/schema/tosa.fbs")));
    schema.insert(schema.find('}', schema.find(fmt::format("table {} {{", table))), "later: int;");
    CHECK(
        contains(reason_to_refuse(compiled(with_field(place, R"("later": 1)"), schema)), "newer"));
    CHECK(cast_of_minus_one(compiled(with_field(place, R"("later": 0)"), schema)) == are({-1}));

    for (const std::string value : {"1", "true", "0.5", R"("a")", "[0]", R"({"a": 2})"})
      CHECK(contains(reason_to_refuse(with_field(place, R"("later": )" + value)), "newer"));
    for (const std::string value : {"0", "false", "0.0", R"("")", "[]", "{}"})
      CHECK(cast_of_minus_one(with_field(place, R"("later": )" + value)) == are({-1}));
  }
}

TEST_CASE("compatibility: a file labelled 0.100 runs only if it has today's layout") {
  const std::string labelled =
      replaced(cast_json, R"("_major": 1, "_minor": 0)", R"("_major": 0, "_minor": 100)");
  CHECK(cast_of_minus_one(labelled) == are({-1}));
  for (const char* attribute : {"", R"("attribute_type": "AddAttribute", "attribute": {})"}) {
    const std::string old =
        replaced(labelled, R"("attribute_type": "CastAttribute", "attribute": {})", attribute);
    CHECK(contains(reason_to_refuse(old), "0.100"));
  }
}

TEST_CASE(
    "compatibility: input_unsigned is written with its feature bit, and a later bit is refused") {
  const Graph graph = graph_in(with_field(R"("attribute": {)", R"("input_unsigned": true)"));
  const std::string written = graph_to_json(graph);
  CHECK(cast_of_minus_one(written) == are({255}));
  CHECK(contains(written, "min_reader_version"));
  const std::string later_patch =
      R"("compatibility": {"min_reader_version": {"_major": 2026, "_minor": 11, "_micro": 1}})";
  CHECK(cast_of_minus_one(with_field("{", later_patch)) == are({-1}));
  CHECK(contains(reason_to_refuse(with_field("{", replaced(later_patch, "11", "12"))), "newer"));
  CHECK(contains(reason_to_refuse(replaced(written, R"("features": 4)", R"("features": 8)")),
                 "newer"));
  CHECK(!contains(graph_to_json(graph_in(cast_json)), "compatibility"));
}

TEST_CASE("compatibility: JSON may have comments anywhere") {
  CHECK(cast_of_minus_one("// a graph\n/* { */" +
                          with_field(R"("tensors": [{)", "/* \" */ // }\n later: 0")) == are({-1}));
}

TEST_CASE("compatibility: the pools' new names are read, and the old ones are written") {
  const std::string renamed = replaced(replaced(cast_json, "CAST", "MAX_POOL2D_V2"),
                                       "CastAttribute", "MaxPool2dV2Attribute");
  CHECK(contains(graph_to_json(graph_in(renamed)), R"("op": "MAX_POOL2D_ADAPTIVE")"));
  CHECK(contains(graph_to_json(graph_in(replaced(renamed, "2dV2", "2dAdaptive"))),
                 "MAX_POOL2D_ADAPTIVE"));
  CHECK(parse_op("AVG_POOL2D_V2") == Op::AVG_POOL2D_ADAPTIVE);
}

}  // namespace

}  // namespace tosaref::testing
