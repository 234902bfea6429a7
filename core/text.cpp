#include "core/text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace tosaref {

std::string printable(std::string_view text) {
  constexpr std::size_t most_shown = 400;
  std::string shown;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool continues_a_character = (code & 0xC0) == 0x80;
    if (shown.size() >= most_shown + (continues_a_character ? 3 : 0)) return shown + "...";
    if (code < ' ' || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += letter;
    }
  }
  return shown;
}

std::string quote(std::string_view text) { return "'" + printable(text) + "'"; }

std::string quote_list(const std::vector<std::string>& names) {
  constexpr Index most_shown = 8;
  if (names.empty()) return "none";
  std::string text;
  for (Index i : range(std::min<Index>(std::ssize(names), most_shown))) {
    text += (i > 0 ? ", " : "") + quote(names[i]);
  }
  const Index rest = std::ssize(names) - most_shown;
  return rest > 0 ? fmt::format("{} and {} more", text, rest) : text;
}

std::string size_text(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, bytes == 1 && unit == 0 ? "byte" : units[unit]);
}

bool comes_before(std::string_view first, std::string_view second) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t common = std::ranges::mismatch(first, second).in1 - first.begin();
  // The two numbers in which the names differ. Either may be empty.
  const std::size_t start = first.substr(0, common).find_last_not_of(digits) + 1;
  const auto number_in = [&](std::string_view name) {
    return name.substr(start, name.find_first_not_of(digits, start) - start);
  };
  const std::string_view a = number_in(first);
  const std::string_view b = number_in(second);
  if (a.size() == b.size() || a.empty() || b.empty()) return first < second;
  if (a.front() != '0' && b.front() != '0') return a.size() < b.size();
  const std::string_view shorter = a.size() < b.size() ? a : b;
  const bool ends_after_zeros =
      start + shorter.size() == common && shorter.find_first_not_of('0') == std::string_view::npos;
  return ends_after_zeros ? a.size() > b.size() : first < second;
}

std::string lower_case(std::string_view text) {
  std::string changed(text);
  for (char& letter : changed)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return changed;
}

std::string upper_case(std::string_view text) {
  std::string changed(text);
  for (char& letter : changed)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return changed;
}

std::string indented(std::string_view text, std::string_view prefix) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.append(prefix).append(printable(line)).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

fmt::format_context::iterator append_text(fmt::format_context& context, std::string_view text) {
  return std::copy(text.begin(), text.end(), context.out());
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./=,:+").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return items;
}

}  // namespace tosaref
