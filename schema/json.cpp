#include "schema/json.h"

#include <cmath>

#include "schema/descriptor/descriptor.h"

namespace tosaref {

Json parse_json(std::string_view text) {
  // This refuses what is not JSON, or is too large or too deep, with the better message.
  parse_descriptor(text);
  // To keep the order of the keys would take time in the square of their number.
  return nlohmann::json::parse(text, nullptr, true, /*ignore_comments=*/true);
}

Json read_json(const Path& path) {
  return concerning_file(path.string(), [&] { return parse_json(as_text(map_file(path))); });
}

bool read_own_json(const Path& path, std::string_view format,
                   const std::function<void(const Json&)>& read) {
  try {
    const Json json = read_json(path);
    if (json.at("format") != format) return false;
    read(json);
    return true;
  } catch (const Failure&) {
    return false;
  } catch (const Json::exception&) {
    return false;
  }
}

Index integer_from(const Json& json) {
  const bool is_huge = json.is_number_float() && !(std::fabs(json.get<double>()) < 0x1p63);
  return is_huge ? json.get_ref<const Json::number_integer_t&>() : json.get<Index>();
}

Shape shape_from(const Json& json) {
  Shape shape;
  for (const Json& size : json.get_ref<const Json::array_t&>()) shape.push_back(integer_from(size));
  return shape;
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tosaref
