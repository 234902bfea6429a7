#pragma once

#include "core/graph.h"
#include "core/limits.h"

namespace tosaref::mlir {

/// Whether the text starts as an MLIR file does.
bool is_text(std::string_view contents);

/// One function of the file, with its calls written out. An empty name means main, or else the only
/// public one. The graph keeps nothing of `text`.
Graph read(std::string_view text, const std::string& file, const std::string& function = "",
           const Limits& limits = {});

}  // namespace tosaref::mlir
