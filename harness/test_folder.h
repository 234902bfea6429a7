// Writes one test as a folder, in Arm's descriptor format.
#pragma once

#include <map>

#include "mlir/spelling.h"
#include "reference_model/test_case.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// Where a test keeps a stored result, under the name that ofm_file gives.
inline constexpr std::string_view expected_folder = "expected";

/// The entries that ask each output of the graph for this accuracy, and its scales for theirs.
std::map<std::string, Compliance> compliance_for(const Graph& graph, const Accuracy& accuracy);

/// A test's graph is test.tosa, unless one of these is set.
struct GraphForm {
  std::optional<mlir::Syntax> syntax;  ///< of test.mlir
  Path existing_file;
};

/// Writes the graph, the inputs and desc.json.
Descriptor write_test(const Path& folder, const TestCase& test, const TestMeta& meta,
                      bool with_expected = false, const GraphForm& form = {});

}  // namespace tosaref
