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
constexpr Rule not_bytecode{Verdict::not_run, "graph_file.format",
                            "MLIR as text. Make that with: mlir-opt graph.mlirbc -o graph.mlir"};
constexpr Rule not_tflite{
    Verdict::not_run, "graph_file.format",
    "a TOSA graph. Make one with: tosa-converter-for-tflite model.tflite --text -o model.mlir"};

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

  if (contents.empty()) fail(graph_file_format, "an empty file");
  if (start.find("TFL3") == 4) fail(not_tflite, "a TFLite model");
  if (start.starts_with("ML\xEFR")) fail(not_bytecode, "MLIR bytecode");
  const bool is_text = start.find('\0') == std::string_view::npos;
  if (start.starts_with("\xFF\xFE"))
    fail(graph_file_format, "text in UTF-16, as PowerShell writes it; save it as UTF-8");
  if (start.starts_with("version https://git-lfs")) {
    fail(graph_file_format, "a Git LFS pointer; git lfs pull fetches the real file");
  }
  fail(graph_file_format, "{} without the identifier TOSA in bytes 4 to 7",
       is_text ? "text" : "a file");
}

}  // namespace tosaref
