#pragma once

#include <limits>

#include "mlir/spelling.h"

namespace tosaref::mlir {

struct Style {
  Syntax syntax = Syntax::llvm24;
  /// A constant with more elements is left out. The text is then only for reading.
  Index most_elements = std::numeric_limits<Index>::max();
  std::string function = "main";
};

/// Each region's nodes must be in an order that can run. The graph need not be valid: a node that
/// its custom form cannot hold is written in the generic one.
std::string write(const Graph& graph, const Style& style = {});

}  // namespace tosaref::mlir
