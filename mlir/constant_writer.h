#pragma once

#include <string>

#include "core/graph.h"

namespace tosaref::mlir {

/// One element of a type without scales. Every release of LLVM reads the same bits from it.
std::string literal_text(const std::byte* data, DType dtype, Index offset);

/// Adds "dense<...> : type" for a value's data, or leaves that out if it has more than `most_shown`
/// elements.
void append_constant(std::string& text, const Value& value, Index most_shown);

}  // namespace tosaref::mlir
