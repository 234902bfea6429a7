#include "harness/page.h"

#include "embedded/page_frame.h"

namespace tosaref {

std::string page_with(std::string_view page, const Json& data) {
  std::string escaped;
  for (const char letter : one_line(data))
    escaped += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  constexpr std::string_view slot = "\"DATA\"";
  std::string frame = embedded::page_frame.front().text;
  return frame.replace(frame.find(slot), slot.size(), escaped).append(page);
}

void Overlay::add(const std::string& region, Index node, double value, std::string_view colour) {
  // Each node comes once, so its key need not be looked for.
  Json& results = graphs_[region].emplace("results", Json::object()).first.value();
  results.get_ref<Json::object_t&>().emplace_back(fmt::format("{}/op{}", region, node),
                                                  Json{{"value", value}, {"bgColor", colour}});
}

}  // namespace tosaref
