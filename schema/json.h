#pragma once

// What all our JSON files share.

#include <nlohmann/json.hpp>

#include "schema/files.h"

namespace tosaref {

using Json = nlohmann::ordered_json;

/// A user's file with one object. Its keys come sorted.
Json read_json(const Path& path);
Json parse_json(std::string_view text);

/// For a name that someone else's file may have. Returns false if the file lacks this "format", or
/// a key that `read` asks for.
bool read_own_json(const Path& path, std::string_view format,
                   const std::function<void(const Json&)>& read);

/// Throws a Json::exception for what is no number or is too large, where the library would
/// overflow.
Index integer_from(const Json& json);
Shape shape_from(const Json& json);

/// A device's output, or the name of a file, need not be UTF-8.
std::string one_line(const Json& json);
/// The same as a file's text.
std::string indented_json(const Json& json);

}  // namespace tosaref
