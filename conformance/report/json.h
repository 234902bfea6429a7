#pragma once

#include "conformance/report/results.h"
#include "schema/json.h"

namespace tosaref {

/// As results.json and the HTML page have it.
Json json_of(const TestResult& result);

}  // namespace tosaref
