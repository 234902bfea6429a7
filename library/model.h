#pragma once

#include <array>

#include "library/boundary.h"
#include "reference_model/model.h"

struct tosaref_tensor {
  std::string name;
  tosaref::TensorType type;
  bool is_unranked = false;
};

struct tosaref_model {
  explicit tosaref_model(tosaref::Model checked);

  tosaref::Model model;
  std::array<std::vector<tosaref_tensor>, 3> tensors;  ///< by tosaref_role
  std::string file;
};
