#include "core/settings.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <charconv>

namespace tosaref {

void Settings::add(std::string name, std::string value) {
  entries_.push_back({std::move(name), std::move(value)});
}

void Settings::replace(std::string name, std::string value) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.name == name; });
  add(std::move(name), std::move(value));
}

bool Settings::has(std::string_view name) const {
  return std::ranges::find(entries_, name, &Entry::name) != entries_.end();
}

std::string Settings::text(std::string_view name, std::string_view otherwise) const {
  const auto last = std::ranges::find(entries_.rbegin(), entries_.rend(), name, &Entry::name);
  return last == entries_.rend() ? std::string(otherwise) : last->value;
}

std::string Settings::required(std::string_view name) const {
  if (text(name).empty()) fail(rule_, "no {}{}, which is required", prefix_, name);
  return text(name);
}

bool Settings::is_on(std::string_view name, bool otherwise) const {
  return has(name) ? choice(name, {"0", "1", "false", "true"}) % 2 == 1 : otherwise;
}

Index Settings::number(std::string_view name, Index otherwise, Index least, Index most) const {
  if (!has(name)) return otherwise;
  const std::string value = text(name);
  Index result = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
  if (error != std::errc() || *end != '\0' || result < least || result > most) {
    refuse(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return result;
}

Index Settings::size(std::string_view name, Index otherwise) const {
  if (!has(name)) return otherwise;
  const std::string value = text(name);
  Index count = 0;
  const auto [unit, error] = std::from_chars(value.data(), value.data() + value.size(), count);
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    for (const char* suffix : {"", "B", "iB"}) {
      const bool is_legal = error == std::errc() && count > 0 && count <= Index{1} << (60 - shift);
      if (is_legal && strcasecmp(unit, (prefix + suffix).c_str()) == 0) return count << shift;
    }
    shift += 10;
  }
  refuse(name, "a size such as 4096, 512M or 32G");
}

std::vector<std::string> Settings::list(std::string_view name) const {
  std::vector<std::string> items;
  for (const Entry& entry : entries_) {
    if (entry.name == name)
      std::ranges::move(split_at_commas(entry.value), std::back_inserter(items));
  }
  return items;
}

Index Settings::choice(std::string_view name, const std::vector<std::string_view>& choices,
                       Index otherwise) const {
  if (!has(name)) return otherwise;
  const std::string value = lower_case(text(name));
  for (Index i : range(std::ssize(choices))) {
    if (value == lower_case(choices[i])) return i;
  }
  refuse(name, fmt::format("one of {}", fmt::join(choices, ", ")));
}

void Settings::refuse(std::string_view name, std::string_view expected) const {
  fail({rule_.verdict, rule_.name, expected}, "{}{}={}", prefix_, name, printable(text(name)));
}

}  // namespace tosaref
