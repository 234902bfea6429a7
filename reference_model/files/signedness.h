#pragma once

#include <vector>

#include "core/diagnostic.h"
#include "reference_model/model.h"
#include "schema/files.h"

namespace tosaref {

/// An unsigned file stands for its bits. This warns of each whose values the graph then takes as
/// signed, so that 200 becomes -56. `files` are in the order of Model::inputs().
std::vector<Diagnostic> signedness_warnings(const Model& model, const std::vector<Path>& files);

}  // namespace tosaref
