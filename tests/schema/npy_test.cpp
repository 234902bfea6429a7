#include "schema/tensor/npy.h"

#include "schema/tensor/json_tensor.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;
using namespace std::string_literals;

/// A file as the .npy format's description lays it out.
Buffer npy(const std::string& descr, const std::string& shape, const std::string& data,
           int version = 1, bool fortran = false) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         descr, fortran ? "True" : "False", shape);
  std::string file =
      "\x93NUMPY"s + static_cast<char>(version) + '\0' + static_cast<char>(header.size());
  file.append(version == 1 ? 1 : 3, '\0');
  return Buffer::copy_of(as_bytes(file + header + data));
}

std::string refusal(const Buffer& file, const TensorType& wanted) {
  return rules_broken_by([&] { parse_npy(file, wanted); });
}

TEST_CASE("npy: any header version, byte order and memory order") {
  for (const int version : {1, 2, 3})
    CHECK(Exactly(parse_npy(npy("<i2", "(1,)", "\1\2", version), {Int16, {1}})) == are({513}));
  CHECK(Exactly(parse_npy(npy(">i2", "(1,)", "\1\2"), {Int16, {1}})) == are({258}));
  CHECK(Exactly(parse_npy(npy("|i1", "(2, 3)", "\1\4\2\5\3\6", 1, true), {Int8, {2, 3}})) ==
        are({1, 2, 3, 4, 5, 6}));
}

TEST_CASE("npy: a wider integer must fit, and an unsigned one of the same width is a bit pattern") {
  CHECK(Exactly(parse_npy(npy("<i2", "(1,)", "\x80\xFF"), {Int8, {1}})) == are({-128}));
  CHECK(refusal(npy("<i2", "(1,)", "\x80\0"s), {Int8, {1}}) == "npy.value");
  CHECK(Exactly(parse_npy(npy("|u1", "(1,)", "\xFF"), {Int8, {1}})) == are({-1}));
  CHECK(Exactly(parse_npy(npy("<u2", "(1,)", "\x80\x3F"), {Bf16, {1}})) == are({1}));
  CHECK(refusal(npy("|i1", "(1,)", "\xF8"), {Int4, {1}}) == "npy.value");
}

TEST_CASE("npy: another float type must convert exactly, and floats are no integers") {
  CHECK(Exactly(parse_npy(npy("<f4", "()", "\0\0\xC0\x3F"s), {Fp16, {}})) == are({1.5}));
  CHECK(refusal(npy("<f4", "()", "\1\0\xC0\x3F"s), {Fp16, {}}) == "npy.value");
  CHECK(refusal(npy("<f4", "()", "\0\0\0\0"s), {Int32, {}}) == "npy.type");
}

TEST_CASE("npy: a flat shape or extra axes of size 1 will do, and any other is shown") {
  CHECK(refusal(npy("|i1", "(6,)", "123456"), {Int8, {2, 3}}).empty());
  CHECK(refusal(npy("|i1", "(2, 1, 3)", "123456"), {Int8, {1, 2, 3}}).empty());
  const auto found = attempt([] { parse_npy(npy("|i1", "(3, 2)", "123456"), {Int8, {2, 3}}); });
  REQUIRE(found.size() == 1);
  CHECK(contains(found[0].found, "[3, 2]"));
  CHECK(contains(found[0].found, "[2, 3]"));
}

TEST_CASE("npy: a file cut at any length is refused") {
  const Buffer whole = npy("<i2", "(2,)", "1234");
  for (Index size : range(whole.size()))
    CHECK(refusal(whole.slice(0, size), {Int16, {2}}).starts_with("npy."));
}

TEST_CASE(
    "npy: outputs have a version 1 header of 128 bytes, and the types that Arm's model writes") {
  const Folder folder;
  for (const auto& [dtype, descr] : std::vector<std::pair<DType, std::string>>{{Bool, "|b1"},
                                                                               {Int4, "|i1"},
                                                                               {Int48, "<i8"},
                                                                               {Fp16, "<f2"},
                                                                               {Bf16, "<V2"},
                                                                               {Fp8E4M3, "<V1"},
                                                                               {Fp8E5M2, "|u1"}}) {
    folder.write("x.npy", list(dtype, {1, 0}));
    const std::string file = folder.read("x.npy");
    CHECK(file.starts_with("\x93NUMPY\1\0\x76\0{'descr': '"s + descr +
                           "', 'fortran_order': False, 'shape': (2,), }"));
    CHECK(std::ssize(file) == 128 + 2 * element_size(dtype));
    CHECK(folder.read("x.npy", {dtype, {2}}) == are({1, 0}));
  }
}

TEST_CASE_FIXTURE(Folder,
                  "npy: fp4 and fp6 are packed from the low bits up, and scales lie beside") {
  const auto data_of = [&](const char* name) { return read(name).substr(128); };
  write("four.npy", tensor_of({DType::Fp4E2M1, {2, 3}}, {0.5, 1, -6, 1.5, 2, 3}));
  CHECK(data_of("four.npy") == "\x21\x0F\x43\x05");
  CHECK(read("four.npy", {DType::Fp4E2M1, {2, 3}}) == are({0.5, 1, -6, 1.5, 2, 3}));
  write("six.npy", list(DType::Fp6E2M3, {0.125, 0.25, 0.375, -7.5}));
  CHECK(data_of("six.npy") == "\x81\x30\xFC");

  const TensorType type{DType::BlockMxInt8, {32}};
  write("blocks.npy", tensor_of(type, {4}));
  CHECK(data_of("blocks.npy") == std::string(32, '\x40'));
  CHECK(data_of("blocks_scale.npy") == "\x81");
  CHECK(read("blocks.npy", type) == are(Numbers(32, 4)));
  std::filesystem::remove(path / "blocks_scale.npy");
  CHECK(rules_broken_by([&] { return read("blocks.npy", type); }) == "file.readable");
}

TEST_CASE("npy: a void type with a byte order is one of ml_dtypes, and without one it is bits") {
  CHECK(Exactly(parse_npy(npy("<V2", "(1,)", "\x80\x3F"), {Bf16, {1}})) == are({1}));
  CHECK(refusal(npy("<V2", "(1,)", "\x80\x3F"), {Fp16, {1}}) == "npy.type");
  CHECK(Exactly(parse_npy(npy("|V2", "(1,)", "\0\x3C"s), {Fp16, {1}})) == are({1}));
  CHECK(Exactly(parse_npy(npy("<V1", "(1,)", "\x38"), {Fp8E4M3, {1}})) == are({1}));
  CHECK(refusal(npy("<V1", "(1,)", "\x38"), {Fp8E5M2, {1}}) == "npy.type");
  CHECK(Exactly(parse_npy(npy("|V1", "(1,)", "\x38"), {Fp8E5M2, {1}})) == are({0.5}));
  CHECK(refusal(npy("<f1", "(1,)", "\x38"), {Fp8E4M3, {1}}) == "npy.type");
}

TEST_CASE("npy: ml_dtypes' int4 has its value in the low four bits") {
  CHECK(Exactly(parse_npy(npy("<V1", "(3,)", "\x07\x09\xFF"), {Int4, {3}})) == are({7, -7, -1}));
  CHECK(refusal(npy("<V1", "(1,)", "\x08"), {Int4, {1}}) == "npy.value");
  CHECK(refusal(npy("<V1", "(1,)", "\x38"), {Int4, {1}}) == "npy.value");
}

TEST_CASE("npy: numpy's other names for a type, and a line break after the data") {
  for (const char* descr : {"<f", "f", "f4", "=f4", "float32", "single"})
    CHECK(Exactly(parse_npy(npy(descr, "()", "\0\0\xC0\x3F"s), {Fp32, {}})) == are({1.5}));
  CHECK(Exactly(parse_npy(npy(">h", "()", "\1\2"), {Int16, {}})) == are({258}));
  CHECK(Exactly(parse_npy(npy("?", "()", "\1"), {Bool, {}})) == are({1}));
  CHECK(Exactly(parse_npy(npy("b", "()", "\xFF"), {Int16, {}})) == are({-1}));
  CHECK(Exactly(parse_npy(npy("|i1", "(1,)", "\5\r\n"), {Int8, {1}})) == are({5}));
  CHECK(!refusal(npy("|i1", "(1,)", "\5\6"), {Int8, {1}}).empty());
}

TEST_CASE_FIXTURE(Folder, "json tensor: a decimal is rounded to nearest, within the type's range") {
  const auto parsed = [&](const char* data, DType dtype) {
    write("x.json", fmt::format(R"({{"type": "{}", "data": [{}]}})", dtype, data));
    return Exactly(read_json_tensor(path / "x.json", {dtype, {1}}));
  };
  CHECK(parsed("0.1", Fp32) == are({0.1F}));
  CHECK(parsed("0.1", Fp16) == are({0x1.998p-4}));
  CHECK(parsed("1e-30", Fp16) == are({0}));
  CHECK(!rules_broken_by([&] { parsed("1e6", Fp16); }).empty());
  CHECK(!rules_broken_by([&] { parsed("0.1", Int32); }).empty());
}

}  // namespace
}  // namespace tosaref::testing
