#include "schema/graph/format.h"

#include <tuple>

namespace tosaref {
namespace {

constexpr Rule version_is_current{
    Verdict::not_run, "graph_file.version",
    "TOSA 1.0 or 1.1. Older files have other operators and another layout: export the network "
    "again for TOSA 1.0"};
constexpr Rule version_is_known{Verdict::not_run, "graph_file.version",
                                "TOSA 1.0 or 1.1: export the network for one of those"};
constexpr Rule not_mlir{Verdict::not_run, "graph_file.format",
                        "a TOSA flatbuffer. Make one with: tosa-opt graph.mlir "
                        "--tosa-serialize=\"tosa-flatbuffer-filename=graph.tosa\""};
constexpr Rule not_tflite{
    Verdict::not_run, "graph_file.format",
    "a TOSA flatbuffer. Convert the model to MLIR with "
    "tosa-converter-for-tflite, then write it with tosa-opt --tosa-serialize"};

}  // namespace

void require_readable_version(const Version& version) {
  const auto number = std::tuple(version.major, version.minor);
  if (version.major < 0) fail(version_is_current, "a file with no version, as before TOSA 0.80");
  // The release candidates of 1.0 called themselves 0.100.
  if (number < std::tuple(0, 100)) fail(version_is_current, "a TOSA {} file", to_string(version));
  if (number > std::tuple(1, 1)) fail(version_is_known, "a TOSA {} file", to_string(version));
}

void refuse_foreign_file(std::string_view contents) {
  const std::string_view start = contents.substr(0, 1 << 16);
  const auto mentions = [&](std::string_view word) { return start.find(word) != start.npos; };
  if (contents.empty()) fail(graph_file_format, "an empty file");
  if (start.find("TFL3") == 4) fail(not_tflite, "a TFLite model");
  if (start.starts_with("ML\xEFR")) fail(not_mlir, "MLIR bytecode");
  const bool is_text = !mentions({"\0", 1});
  if (is_text && (mentions("func.func") || mentions("module") || mentions("tensor<"))) {
    fail(not_mlir, "MLIR text");
  }
  if (start.starts_with("version https://git-lfs")) {
    fail(graph_file_format, "a Git LFS pointer; git lfs pull fetches the real file");
  }
  fail(graph_file_format, "{} without the identifier TOSA in bytes 4 to 7",
       is_text ? "text" : "a file");
}

}  // namespace tosaref
