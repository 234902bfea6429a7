#include "core/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tosaref {

bool Value::is_dynamic() const {
  return is_unranked || std::ranges::any_of(type.shape, [](Index size) { return size < 0; });
}

bool Value::allows(const Shape& shape) const {
  const auto agrees = [](Index declared, Index size) { return declared < 0 || declared == size; };
  return std::ranges::all_of(shape, [](Index size) { return size >= 0; }) &&
         (is_unranked || std::ranges::equal(type.shape, shape, agrees));
}

std::string declaration_text(const Value& value) {
  return std::string(to_string(value.declared_dtype())) +
         (value.is_unranked ? "[...]" : to_string(value.type.shape));
}

std::string to_string(const SourceLine& source) {
  return fmt::format("{}:{}:{}", source.file, source.line, source.column);
}

std::string location_text(const std::shared_ptr<const SourceLine>& source,
                          const std::string& location) {
  if (!source) return location;
  return location.empty() ? to_string(*source)
                          : fmt::format("{}, from {}", to_string(*source), location);
}

const Attributes& Node::attributes() const {
  static const Attributes none;
  return attributes_ ? *attributes_ : none;
}

void Node::set_attributes(Attributes attributes) {
  attributes_ = std::make_shared<const Attributes>(std::move(attributes));
}

std::vector<const Value*> values_of(const Region& region, const std::vector<ValueId>& ids) {
  std::vector<const Value*> values;
  values.reserve(ids.size());
  for (const ValueId id : ids) values.push_back(&region.values[id]);
  return values;
}

std::vector<std::string> names_of(const std::vector<const Value*>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Value* value : values) names.push_back(value->name);
  return names;
}

std::string to_string(const Version& version) {
  return fmt::format("{}.{}.{}{}", version.major, version.minor, version.patch,
                     version.draft ? " draft" : "");
}

}  // namespace tosaref
