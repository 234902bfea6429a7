// An input of a lazy test, for a caller that has only its meta.data_gen.
#pragma once

#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// Special values are kept within the operator's limits, as far as the entries tell them. So the
/// tensors that separate calls give for one test suit each other.
Tensor made_without_graph(const std::map<std::string, DataGen>& entries, const std::string& name);

}  // namespace tosaref
