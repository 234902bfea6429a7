// An operator's attributes, both ways. MLIR has the specification's names for them, so the
// operator's description drives this.
#pragma once

#include "mlir/spelling.h"
#include "mlir/tree.h"

namespace tosaref::mlir {

/// `element` is the type of the attributes that hold one element of the input.
Attributes read_attributes(const Source& source, const Statement& statement, Op op, DType element);

struct WrittenAttribute {
  std::string_view name;
  std::string value;
  bool is_case = false;  ///< of an enumeration
};

struct WrittenAttributes {
  std::vector<WrittenAttribute> all;
  /// False for an invalid node that lacks some. Only the generic form can say that.
  bool is_complete = true;
};

WrittenAttributes write_attributes(const Node& node, DType element, Syntax syntax);

}  // namespace tosaref::mlir
