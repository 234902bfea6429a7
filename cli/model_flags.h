#pragma once

// The flags that every command that loads a model shares.

#include "cli/flags.h"
#include "mlir/spelling.h"
#include "reference_model/option_names.h"

namespace tosaref::cli {

FlagGroup graph_flags();

/// --output, for a command whose last operand is the file to write.
FlagGroup output_file_flags();
FlagGroup device_flags();
FlagGroup datapath_flags();
FlagGroup engine_flags();
FlagGroup limit_flags();

/// --mlir, for a command that writes a graph.
Flag mlir_flag(std::string help = "Write the graph as MLIR: llvm24, llvm22 or generic");
std::optional<mlir::Syntax> syntax_from(const Flags& flags);

/// A list of operators' names, in capitals.
std::vector<std::string> operators_from(const Flags& flags, std::string_view name);

}  // namespace tosaref::cli
