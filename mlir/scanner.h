// Reads MLIR text piece by piece. The parser says which piece may come, since "2x3xf32" is a
// shape in one place and no token in any other.
#pragma once

#include <string>
#include <string_view>

#include "core/diagnostic.h"
#include "mlir/rules.h"

namespace tosaref::mlir {

struct Position {
  std::size_t offset = 0;
  std::size_t line_start = 0;
  Index line = 1;
};

struct Source {
  [[nodiscard]] std::shared_ptr<const SourceLine> line_at(const Position& at) const;

  template <class... Values>
  [[noreturn]] void fail_at(const Position& at, const Rule& rule,
                            fmt::format_string<const Values&...> found,
                            const Values&... values) const {
    fail_with(at, vdiagnose(rule, pattern_of(found), fmt::make_format_args(values...)));
  }
  [[noreturn]] void fail_with(const Position& at, Diagnostic diagnostic) const;

  std::string_view text;
  std::string name;
};

/// It always stands after any space and comments.
class Scanner {
 public:
  explicit Scanner(const Source& source, Position start = {});

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] Position here() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_.offset == source_.text.size(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : source_.text[at_.offset]; }
  [[nodiscard]] bool sees(std::string_view text) const { return rest().starts_with(text); }
  [[nodiscard]] bool sees_digit() const { return peek() >= '0' && peek() <= '9'; }
  /// Empty unless a word comes next, such as "tosa.add".
  [[nodiscard]] std::string_view next_word() const;
  /// All that has been read from there on.
  [[nodiscard]] std::string_view since(const Position& start) const;

  bool accept(std::string_view text);
  bool accept_word(std::string_view word);
  void expect(std::string_view text);

  std::string_view word();
  /// What follows %, ^, #, ! or @.
  std::string_view name_after(char sigil);
  /// What is between the quotes, with its escapes.
  std::string_view string();
  std::string_view number();
  /// Decimal digits alone.
  Index count();
  /// From an opening bracket to the one that closes it.
  void skip_group();

  /// Calls `item` for each of a list with commas, and reads the bracket that ends it.
  template <class Item>
  void list_until(std::string_view closing, Item item) {
    if (accept(closing)) return;
    do {
      item();
    } while (accept(","));
    if (!accept(closing)) fail_expecting(fmt::format("',' or '{}'", closing));
  }

  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  [[nodiscard]] std::string_view rest() const { return source_.text.substr(at_.offset); }
  std::string_view take(std::size_t length);

  const Source& source_;
  Position at_;
  std::size_t last_end_ = 0;
};

/// One level of nesting, while it lives.
class Nesting {
 public:
  Nesting(Index& depth, const Source& source, const Position& at) : depth_(depth) {
    if (depth_ == deepest_nesting) source.fail_at(at, nesting_bounded, "one level more");
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  Index& depth_;
};

bool is_name_letter(char letter);

/// The bytes that a string stands for, and the way back, with the quotes.
std::string unescaped(std::string_view text);
std::string string_literal(std::string_view bytes);

}  // namespace tosaref::mlir
