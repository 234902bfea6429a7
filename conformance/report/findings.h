// What every report says of a run as a whole.
#pragma once

#include "conformance/report/results.h"

namespace tosaref {

/// For a terminal. It ends with the counts.
std::string findings_text(const Results& results, bool with_claims);

/// Says which tests were judged by our own criterion. Empty if none was.
std::string criterion_note(const Results& results);

}  // namespace tosaref
