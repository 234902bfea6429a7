#pragma once

// What all our JSON files share.

#include <nlohmann/json.hpp>

#include "schema/files.h"

namespace tosaref {

using Json = nlohmann::ordered_json;

/// A user's file with one object. Its keys come sorted.
Json read_json(const Path& path);

/// A device's output, or the name of a file, need not be UTF-8.
std::string one_line(const Json& json);

}  // namespace tosaref
