// Writes a failing test for the device's maintainers.
#pragma once

#include "debug/reduce/reduce.h"

namespace tosaref {

inline constexpr std::string_view bug_report_file = "report.mlir";

/// What the specification asks of an operator, in a few sentences.
using RuleText = std::function<std::string(Op)>;

/// Writes the test, and one MLIR file with all that a maintainer needs. A target runs it once more,
/// for the commands, and those go into repeat/.
void write_bug_report(const Path& folder, const Failing& failing, Examiner& examiner,
                      const RuleText& rule_of);

}  // namespace tosaref
