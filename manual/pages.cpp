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

}  // namespace tosaref
