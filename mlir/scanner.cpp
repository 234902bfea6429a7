#include "mlir/scanner.h"

#include <algorithm>
#include <charconv>

namespace tosaref::mlir {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

bool is_word_letter(char letter) {
  return starts_word(letter) || is_digit(letter) || letter == '.' || letter == '$';
}

template <class Predicate>
std::size_t length_of_run(std::string_view text, Predicate belongs) {
  return std::ranges::find_if_not(text, belongs) - text.begin();
}

}  // namespace

bool is_name_letter(char letter) { return is_word_letter(letter) || letter == '-'; }

std::shared_ptr<const SourceLine> Source::line_at(const Position& at) const {
  // A line can hold megabytes of weights.
  constexpr std::size_t most_before = 40;
  constexpr std::size_t most_shown = 140;
  const std::size_t first = at.offset - at.line_start < most_shown - most_before
                                ? at.line_start
                                : at.offset - most_before;
  std::string_view shown = text.substr(first, most_shown + 1);
  shown = shown.substr(0, shown.find_first_of("\r\n"));
  const bool is_cut = shown.size() > most_shown;
  shown.remove_prefix(std::min(shown.find_first_not_of(" \t"), shown.size()));
  return std::make_shared<const SourceLine>(SourceLine{
      name, at.line, static_cast<Index>(at.offset - at.line_start) + 1,
      fmt::format("{}{}{}", first == at.line_start ? "" : "...", shown, is_cut ? "..." : "")});
}

void Source::fail_with(const Position& at, Diagnostic diagnostic) const {
  diagnostic.source = line_at(at);
  throw Failure(std::move(diagnostic));
}

Scanner::Scanner(const Source& source, Position start) : source_(source), at_(start) {
  if (at_.offset == 0 && sees("\xEF\xBB\xBF")) at_.offset = at_.line_start = 3;
  take(0);
}

std::string_view Scanner::take(std::size_t length) {
  const std::string_view taken = rest().substr(0, length);
  last_end_ = at_.offset += length;
  for (char letter = peek();; letter = peek()) {
    if (letter == '\n') {
      ++at_.line;
      at_.line_start = ++at_.offset;
    } else if (letter == ' ' || letter == '\t' || letter == '\r') {
      ++at_.offset;
    } else if (letter == '/' && sees("//")) {
      at_.offset += std::min(rest().find('\n'), rest().size());
    } else {
      return taken;
    }
  }
}

std::string_view Scanner::next_word() const {
  return rest().substr(0, starts_word(peek()) ? length_of_run(rest(), is_word_letter) : 0);
}

std::string_view Scanner::since(const Position& start) const {
  return source_.text.substr(start.offset, last_end_ - start.offset);
}

bool Scanner::accept(std::string_view text) {
  if (!sees(text)) return false;
  take(text.size());
  return true;
}

bool Scanner::accept_word(std::string_view word) { return next_word() == word && accept(word); }

void Scanner::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::string_view Scanner::word() {
  if (next_word().empty()) fail_expecting("a word");
  return take(next_word().size());
}

std::string_view Scanner::name_after(char sigil) {
  expect({&sigil, 1});
  if (sigil == '@' && peek() == '"') return string();
  std::size_t length = length_of_run(rest(), is_name_letter);
  if (length > 0 && rest().substr(length - 1).starts_with("->")) --length;
  if (length == 0) fail_expecting("a name");
  return take(length);
}

std::string_view Scanner::string() {
  if (peek() != '"') fail_expecting("a string");
  const std::string_view text = rest();
  std::size_t end = 0;
  for (bool is_escaped = true; is_escaped;) {
    end = text.find('"', end + 1);
    is_escaped =
        end != std::string_view::npos && (end - text.find_last_not_of('\\', end - 1)) % 2 == 0;
  }
  if (end == std::string_view::npos || text.substr(0, end).find('\n') != std::string_view::npos)
    source_.fail_at(at_, syntax_valid,
                    "a string that does not end on its line. Is the file cut short?");
  return take(end + 1).substr(1, end - 1);
}

std::string_view Scanner::number() {
  const std::string_view text = rest();
  std::size_t length = peek() == '-' ? 1 : 0;
  if (length == text.size() || !is_digit(text[length])) fail_expecting("a number");
  const auto is_exponent_sign = [&] {
    return (text[length] == '+' || text[length] == '-') &&
           (text[length - 1] == 'e' || text[length - 1] == 'E');
  };
  while (length < text.size() && (is_word_letter(text[length]) || is_exponent_sign())) ++length;
  return take(length);
}

Index Scanner::count() {
  Index value = 0;
  const std::string_view digits = rest().substr(0, length_of_run(rest(), is_digit));
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
    fail_expecting("a whole number below 2^63");
  take(digits.size());
  return value;
}

void Scanner::skip_group() {
  const Position start = at_;
  const char opening = peek();
  const char closing = opening == '(' ? ')' : opening == '[' ? ']' : opening == '{' ? '}' : '>';
  Index depth = 0;
  do {
    if (at_end())
      source_.fail_at(start, syntax_valid, "a '{}' that is never closed. Is the file cut short?",
                      opening);
    if (peek() == '"') {
      string();
    } else if (opening == '<' && peek() == '(') {
      skip_group();  // an integer set has >= in them
    } else if (!accept("->")) {
      depth += peek() == opening ? 1 : peek() == closing ? -1 : 0;
      take(std::max<std::size_t>(length_of_run(rest(), is_word_letter), 1));
    }
  } while (depth > 0);
}

void Scanner::fail_expecting(std::string_view what) const {
  const std::size_t length = std::clamp<std::size_t>(length_of_run(rest(), is_name_letter), 1, 40);
  source_.fail_at(at_, syntax_valid, "{}, in place of {}",
                  at_end() ? "the end of the file" : quote(rest().substr(0, length)), what);
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::uint8_t code = 0;
    const std::string_view escape = text.substr(i + 1, 2);
    if (text[i] != '\\' || escape.empty()) {
      bytes += text[i];
    } else if (std::from_chars(escape.data(), escape.data() + escape.size(), code, 16).ptr ==
               escape.data() + 2) {
      bytes += static_cast<char>(code);
      i += 2;
    } else {
      bytes += escape[0] == 'n' ? '\n' : escape[0] == 't' ? '\t' : escape[0];
      ++i;
    }
  }
  return bytes;
}

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:02X}", byte);
  }
  return text + '"';
}

}  // namespace tosaref::mlir
