#pragma once

// The arithmetic of one element, as the plain loops carry it out.

#include "debug/tensor_name.h"

namespace tosaref {

struct Explanation {
  std::string text;
  /// A rule that the operator breaks, at this element or an earlier one.
  std::vector<Diagnostic> diagnostics;
};

Explanation explain(const Subject& subject, const TensorName& tensor, const Shape& element);

}  // namespace tosaref
