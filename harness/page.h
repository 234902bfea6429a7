#pragma once

#include "schema/json.h"

namespace tosaref {

/// The page, with the data in place of its "DATA". No name can close the script element around it.
inline std::string page_with(std::string page, const Json& data) {
  std::string escaped;
  for (const char letter : one_line(data))
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  constexpr std::string_view slot = "\"DATA\"";
  return page.replace(page.find(slot), slot.size(), escaped);
}

}  // namespace tosaref
