#include "cli/model_flags.h"

#include <fmt/format.h>

#include "schema/datapath/datapath_file.h"

namespace tosaref::cli {

FlagGroup graph_flags() {
  return {"Graph",
          {{"function", "NAME", "Of an MLIR file; the default is main, or the only public one"}}};
}

FlagGroup output_file_flags() {
  return {"Result",
          {{"output", "FILE", "The same as the last operand", false, /*gives_operands=*/true}}};
}

Flag mlir_flag(std::string help) { return {"mlir", "SYNTAX", std::move(help)}; }

std::optional<mlir::Syntax> syntax_from(const Flags& flags) {
  if (!flags.has("mlir")) return std::nullopt;
  return static_cast<mlir::Syntax>(flags.choice("mlir", {"llvm24", "llvm22", "generic"}));
}

FlagGroup device_flags() {
  return {
      "Device",
      {{"tosa_level", "LEVEL", "EIGHTK (the default) or NONE"},
       {"tosa_version", "VERSION",
        "1.0 allows only TOSA 1.0.2. The default, 1.1, also allows the draft"},
       {"profile", "LIST",
        "Allow only PRO-INT, PRO-FP or both, and no extension but those of --extension"},
       {"extension", "LIST", "Allow only these extensions, such as EXT-INT16,EXT-DYNAMIC; or none"},
       {"custom_op_lib_path", "FILE", "A plug-in that implements CUSTOM operators"}}};
}

FlagGroup datapath_flags() {
  return {"Datapath",
          {{"datapath", "NAME",
            fmt::format("Compute sums as some hardware does: {}, or a JSON file",
                        fmt::join(datapath_presets(), ", "))}}};
}

FlagGroup engine_flags() {
  return {"Engine",
          {{"engine", "NAME",
            "fast (the default), reference (plain loops only) or check (both, compared)"},
           {"threads", "N", "The default, 0, is one for each core"},
           {"instruction_set", "NAME",
            "portable, avx2, avxvnni, avx512bw, avx512 or dotprod (default: the best here)"}}};
}

FlagGroup limit_flags() {
  return {"Limit",
          {{"max_tensor_size", "SIZE", "Refuse a larger tensor (default 8G)"},
           {"max_memory", "SIZE", "Refuse a run that needs more (default 16G)"},
           {"max_nesting", "N", "Refuse deeper control flow or JSON (default 256)"},
           {"max_iterations", "N", "Stop a longer WHILE_LOOP (default 0, no limit)"}}};
}

std::vector<std::string> operators_from(const Flags& flags, std::string_view name) {
  std::vector<std::string> operators = flags.list(name);
  for (std::string& each : operators) {
    const Op op = parse_op(upper_case(each));
    if (op == Op::UNKNOWN) flags.refuse(name, "names of TOSA operators, such as CONV2D,RESCALE");
    each = to_string(op);
  }
  return operators;
}

}  // namespace tosaref::cli
