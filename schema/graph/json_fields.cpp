#include "schema/graph/json_fields.h"

#include <algorithm>

#include "core/text.h"
#include "schema/graph/format.h"

namespace tosaref {
namespace {

class FieldScanner {
 public:
  explicit FieldScanner(std::string_view text) : rest_(text) {}

  /// Passes one value, and returns whether it is false, 0 or empty. Its objects are tables of that
  /// kind, unless that is null.
  bool scan(const flatbuffers::StructDef* table) {
    const std::string_view token = next();
    if (token == "{") return scan_members(table);
    if (token != "[") return is_blank(token);
    bool is_empty = true;
    for (; !is_at("]"); is_empty = false) scan(table);
    return is_empty;
  }

 private:
  static bool is_blank(std::string_view token) {
    return token == "false" || token == "null" || unquoted(token).empty() ||
           token.find_first_not_of("+-0.") == std::string_view::npos;
  }

  static std::string_view unquoted(std::string_view token) {
    return token.size() > 1 && (token.front() == '"' || token.front() == '\'')
               ? token.substr(1, token.size() - 2)
               : token;
  }

  bool scan_members(const flatbuffers::StructDef* table) {
    bool are_blank = true;
    // A union's value may come before the field that names its type.
    std::string_view union_value;
    const flatbuffers::StructDef* union_table = nullptr;
    while (!is_at("}")) {
      const std::string key(unquoted(next()));
      const flatbuffers::FieldDef* field = table == nullptr ? nullptr : table->fields.Lookup(key);
      const flatbuffers::Type type = field == nullptr ? flatbuffers::Type() : field->value.type;
      if (type.base_type == flatbuffers::BASE_TYPE_UNION) union_value = rest_;
      if (type.base_type == flatbuffers::BASE_TYPE_UTYPE)
        union_table = member_of(*type.enum_def, FieldScanner(rest_).next());

      const bool is_blank = scan(type.struct_def);
      if (table != nullptr && field == nullptr && !is_blank && key != "$schema")
        fail(fields_are_known, "the field {} in a {}, which is misspelt or of a newer schema",
             quote(key), table->name);
      are_blank &= is_blank;
    }
    if (!union_value.empty()) FieldScanner(union_value).scan(union_table);
    return are_blank;
  }

  static const flatbuffers::StructDef* member_of(const flatbuffers::EnumDef& tables,
                                                 std::string_view token) {
    const std::string name(unquoted(token));
    const flatbuffers::EnumVal* member = tables.Lookup(name);
    if (member == nullptr) member = tables.FindByValue(name);
    return member == nullptr ? nullptr : member->union_type.struct_def;
  }

  /// Passes the bracket, if it is next.
  bool is_at(std::string_view bracket) {
    FieldScanner ahead = *this;
    const std::string_view token = ahead.next();
    if (token == bracket) *this = ahead;
    return token == bracket || token.empty();
  }

  /// Leaves out commas and colons.
  std::string_view next() {
    while ((rest_ = without_leading_comments(rest_)).starts_with(',') || rest_.starts_with(':'))
      rest_.remove_prefix(1);
    if (rest_.empty()) return {};
    std::size_t length = 1;
    if (const char first = rest_.front(); first == '"' || first == '\'') {
      while (length < rest_.size() && rest_[length] != first)
        length += rest_[length] == '\\' ? 2 : 1;
      ++length;
    } else {
      length = std::max<std::size_t>(rest_.find_first_of("{}[],:/ \t\r\n"), 1);
    }
    const std::string_view token = rest_.substr(0, length);
    rest_.remove_prefix(token.size());
    return token;
  }

  std::string_view rest_;
};

}  // namespace

std::string_view without_leading_comments(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), text.size()));
    if (!text.starts_with("//") && !text.starts_with("/*")) return text;
    const std::string_view end = text[1] == '/' ? "\n" : "*/";
    const std::size_t found = text.find(end, 2);
    text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
  }
}

void require_known_json_fields(std::string_view text, const flatbuffers::StructDef& root) {
  FieldScanner(text).scan(&root);
}

}  // namespace tosaref
