#pragma once

#include "reference_model/model.h"

namespace tosaref::python {

/// A graph, planned for one choice of outputs.
struct Plan {
  Model model;
  std::string file;
};

}  // namespace tosaref::python
