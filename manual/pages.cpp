#include "manual/pages.h"

#include "embedded/manual_pages.h"

namespace tosaref {
namespace {

/// Keeps the words of each link, and drops the fences around examples.
std::string without_markup(std::string text) {
  for (std::size_t middle = 0; (middle = text.find("](", middle)) != std::string::npos;) {
    text.erase(middle, text.find(')', middle) + 1 - middle);
    text.erase(text.rfind('[', middle - 1), 1);
  }
  for (std::size_t fence = 0; (fence = text.find("\n```", fence)) != std::string::npos;)
    text.erase(fence, text.find('\n', fence + 1) - fence);
  return text;
}

}  // namespace

std::optional<std::string> manual_page(std::string_view name) {
  for (const auto& [stem, text] : embedded::manual_pages) {
    if (name == stem) return without_markup(text);
  }
  return std::nullopt;
}

std::string rule_in_words(Op op) {
  const std::string page = manual_page(to_string(op)).value_or("");
  std::string text;
  for (const std::string_view heading : {"\n\n", "## Tolerance\n\n"}) {
    const std::size_t start = page.find(heading);
    if (start == std::string::npos) continue;
    const std::string_view rest = std::string_view(page).substr(start + heading.size());
    text.append(text.empty() ? "" : "\n").append(rest.substr(0, rest.find("\n\n")));
  }
  return text;
}

}  // namespace tosaref
