// MLIR's words for TOSA's operators and types.
#pragma once

#include <string>

#include "core/graph.h"

namespace tosaref::mlir {

/// The forms of MLIR text that are written. All are read.
enum class Syntax { llvm24, llvm22, generic };

std::string name_in_mlir(Op op);
/// UNKNOWN for any other operation.
Op operator_called(std::string_view name);

/// Empty for a type that no graph can declare.
std::string element_type_text(DType dtype);
/// A signless type's name. Unknown for one that TOSA lacks.
DType element_type_called(std::string_view name);

/// `scales` go into the type of a block-scaled constant's attribute.
std::string tensor_type_text(const TensorType& type, std::string_view scales = "");
std::string type_text(const Value& value);

}  // namespace tosaref::mlir
