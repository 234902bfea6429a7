#pragma once

// Which type row a test is about.

#include <string>

#include "harness/test_folder.h"
#include "ops/operator.h"
#include "reference_model/check/checked_graph.h"

namespace tosaref {

/// The row of the operator's last node in the main region. Null if it has none, or no legal one.
const TypeRow* row_under_test(const CheckedGraph& checked, Op op);

/// Such as "int8, int32"; "any" for an operator without types.
std::string row_label(const TypeRow& row);

}  // namespace tosaref
