#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/op.h"
#include "core/tensor.h"

namespace tosaref {

/// Text from a user's file, safe to print: control characters are escaped and the length is capped.
std::string printable(std::string_view text);

/// printable() in single quotes.
std::string quote(std::string_view text);

/// The first few names, quoted and separated by commas; "none" for an empty list.
std::string quote_list(const std::vector<std::string>& names);

/// A number of bytes in the largest unit that suits it, such as "1.5 GiB".
std::string size_text(double bytes);

/// The order of names in which 2 comes before 10. Digits with a leading zero are a fraction, as for
/// glibc's strverscmp().
bool comes_before(std::string_view first, std::string_view second);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

/// Each line of the text with `prefix` before it, and a line break after it.
std::string indented(std::string_view text, std::string_view prefix);

/// The text as one word of a shell command.
std::string shell_word(std::string_view text);

std::vector<std::string> split_at_commas(std::string_view text);

/// "1 input", "2 inputs".
std::string counted(Index count, std::string_view noun);

fmt::format_context::iterator append_text(fmt::format_context& context, std::string_view text);

template <class T>
constexpr bool has_text_form = std::is_same_v<T, Shape> || std::is_same_v<T, DType> ||
                               std::is_same_v<T, TensorType> || std::is_same_v<T, Op>;

}  // namespace tosaref

template <>
struct fmt::is_range<tosaref::Shape, char> : std::false_type {};

template <class T>
struct fmt::formatter<T, char, std::enable_if_t<tosaref::has_text_form<T>>> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(const T& value, format_context& context) {
    return tosaref::append_text(context, to_string(value));
  }
};
