// How much of the specification's error bounds a datapath uses, in each of Appendix A's data sets.
#pragma once

#include "conformance/report/results.h"
#include "schema/json.h"

namespace tosaref {

/// For each operator and type row that has such tests: `used` has the worst share in each set.
Json margins_json(const Results& results);

/// The same as a table. Empty if there are none.
std::string margins_text(const Results& results);

}  // namespace tosaref
