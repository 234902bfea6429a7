#pragma once

// What the JSON file and the HTML page share. Private to this folder.

#include <nlohmann/json.hpp>

#include "conformance/report/results.h"

namespace tosaref {

using Json = nlohmann::ordered_json;

Json json_of(const TestResult& result);

/// A device's output, or the name of a file, need not be UTF-8.
inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tosaref
