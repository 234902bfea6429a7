#include "schema/json.h"

#include "schema/descriptor.h"

namespace tosaref {

Json read_json(const Path& path) {
  // This refuses what is not JSON, or is too large or too deep, with the better message.
  read_descriptor(path);
  // To keep the order of the keys would take time in the square of their number.
  return nlohmann::json::parse(as_text(map_file(path)), nullptr, true, /*ignore_comments=*/true);
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tosaref
