// Writes one test as a folder, in Arm's descriptor format.
#pragma once

#include <map>

#include "reference_model/test_case.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// Where a test keeps a stored result, under the name that ofm_file gives.
inline constexpr std::string_view expected_folder = "expected";

/// The entries that ask each output of the graph for this accuracy, and its scales for theirs.
std::map<std::string, Compliance> compliance_for(const Graph& graph, const Accuracy& accuracy);

/// Writes the graph, the inputs and desc.json.
void write_test(const Path& folder, const TestCase& test, const TestMeta& meta,
                bool with_expected = false);

/// The one operator of the main region besides its constants; UNKNOWN if there are several.
Op operator_under_test(const Graph& graph);

}  // namespace tosaref
