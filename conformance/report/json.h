#pragma once

// What the JSON files and the HTML pages share.

#include <nlohmann/json.hpp>

#include "conformance/report/results.h"
#include "schema/descriptor.h"

namespace tosaref {

using Json = nlohmann::ordered_json;

Json json_of(const TestResult& result);

/// A user's file with one object.
inline Json parse_json(const Path& path) {
  // This refuses what is not JSON, or is too large or too deep, with the better message.
  read_descriptor(path);
  return Json::parse(as_text(map_file(path)), nullptr, true, /*ignore_comments=*/true);
}

/// A device's output, or the name of a file, need not be UTF-8.
inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The page, with the data in place of its "DATA". No name can close the script element around it.
inline std::string page_with(std::string page, const Json& data) {
  std::string escaped;
  for (const char letter : one_line(data))
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  constexpr std::string_view slot = "\"DATA\"";
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace tosaref
