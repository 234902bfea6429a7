#include "schema/datapath/strict_object.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace tosaref {
namespace {

[[noreturn]] void refuse_key(const std::string& found, std::string_view legal) {
  fail({Verdict::not_run, "datapath.key", legal}, "{}", found);
}

}  // namespace

Json read_strict_json(const Path& path) {
  Json json = read_json(path);
  std::map<int, std::set<std::string>> keys_by_depth;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& key) {
    if (event == Json::parse_event_t::object_start) keys_by_depth[depth + 1].clear();
    if (event == Json::parse_event_t::key && key != "comment" &&
        !keys_by_depth[depth].insert(key.get<std::string>()).second)
      refuse_key(printable(one_line(key)) + " appears twice", "each key once in an object");
    return false;
  };
  std::ignore = Json::parse(as_text(map_file(path)), watch, true, /*ignore_comments=*/true);
  return json;
}

StrictObject::StrictObject(const Json* object, std::string where)
    : object_(object), where_(std::move(where)) {
  if (object != nullptr && !object->is_object())
    refuse_key(fmt::format("{} is {}", where_, printable(one_line(*object))),
               "an object, in braces");
}

const Json* StrictObject::find(const std::string& key) {
  asked_.insert(key);
  return object_ != nullptr && object_->contains(key) ? &(*object_)[key] : nullptr;
}

std::vector<StrictObject> StrictObject::objects(const std::string& key) {
  const Json* list = find(key);
  if (list != nullptr && !list->is_array()) refuse(key, "a list of objects");
  std::vector<StrictObject> entries;
  for (Index i : range(list == nullptr ? 0 : std::ssize(*list)))
    entries.emplace_back(&(*list)[i], fmt::format("{}[{}]", path_of(key), i));
  return entries;
}

std::vector<std::string> StrictObject::texts(const std::string& key) {
  const Json* value = find(key);
  if (value == nullptr) return {};
  if (value->is_string()) return {*value};
  if (!value->is_array() || (value->empty() && key != "flush") ||
      !std::ranges::all_of(*value, &Json::is_string))
    refuse(key, "a name in quotes, or a list of at least one");
  return *value;
}

Index StrictObject::number(const std::string& key, Index least, Index most,
                           std::string_view besides) {
  const Json* value = find(key);
  const double given = value != nullptr && value->is_number() ? value->get<double>() : NAN;
  if (given != std::rint(given) || given < static_cast<double>(least) ||
      given > static_cast<double>(most))
    refuse(key, fmt::format("a whole number from {} to {}{}", least, most, besides));
  return static_cast<Index>(given);
}

Index StrictObject::position(const std::string& key, Words names) {
  const Json& value = *find(key);
  const auto found =
      std::ranges::find(names, value.is_string() ? lower_case(value.get<std::string>()) : "");
  if (found == names.end()) refuse(key, "one of " + listed(names));
  return found - names.begin();
}

void StrictObject::finish(std::string_view context) const {
  if (object_ == nullptr) return;
  for (const auto& [key, value] : object_->items()) {
    if (asked_.contains(key)) continue;
    refuse_key(fmt::format("{}, which is no key here", path_of(key)),
               fmt::format("{}{}one of {}", context, context.empty() ? "" : ", ",
                           fmt::join(asked_, ", ")));
  }
}

void StrictObject::refuse(const std::string& key, std::string_view legal) {
  const Json* value = find(key);
  refuse_key(fmt::format("{} is {}", path_of(key),
                         value == nullptr ? "missing" : printable(one_line(*value))),
             legal);
}

std::string StrictObject::listed(Words names) { return fmt::to_string(fmt::join(names, ", ")); }

std::string StrictObject::path_of(const std::string& key) const {
  return where_.empty() ? printable(key) : where_ + "." + printable(key);
}

}  // namespace tosaref
