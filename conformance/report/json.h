#pragma once

#include "conformance/report/results.h"
#include "schema/json.h"

namespace tosaref {

/// As results.json and the HTML page have it.
Json json_of(const TestResult& result);

/// The claims, the groups of failures, and any changes.
Json findings_json(const Results& results);

}  // namespace tosaref
