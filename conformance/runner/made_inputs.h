// The inputs of a lazy test, from its meta.data_gen.
#pragma once

#include "conformance/runner/stored_test.h"

namespace tosaref {

Tensor made_input(const TestMeta& meta, const Value& input);

/// Our random and special values are not Arm's, so the operator's own limits have to be put on
/// them. Both lists follow ifm_name.
void keep_made_inputs_fair(const StoredTest& test, const Graph& graph, std::vector<Tensor>& inputs,
                           const std::vector<bool>& is_made);

}  // namespace tosaref
