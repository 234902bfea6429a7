// Reads types and attributes, and owns them.
#pragma once

#include <deque>
#include <unordered_map>

#include "mlir/tree.h"

namespace tosaref::mlir {

class TermParser {
 public:
  const Type* type(Scanner& in);
  /// One type, or several in parentheses.
  std::vector<const Type*> result_types(Scanner& in);
  const Attribute* attribute(Scanner& in);
  /// Adds those of a dictionary in braces.
  void entries(Scanner& in, Entries& entries, bool are_properties = false);
  /// Empty unless a loc(...) with a name in it comes next.
  std::string_view optional_location(Scanner& in);
  /// "#name = attribute", or "!name = type".
  void alias(Scanner& in);

  const Attribute* keep(Attribute attribute) {
    return &attributes_.emplace_back(std::move(attribute));
  }
  const Type* keep(Type type) { return &other_types_.emplace_back(std::move(type)); }

  Index depth = 0;

 private:
  Type builtin_type(Scanner& in);
  Type tensor_type(Scanner& in);
  Type dialect_type(Scanner& in, std::string_view name);
  Attribute dialect_attribute(Scanner& in, std::string_view name);
  Attribute keyword_attribute(Scanner& in);
  Attribute dense_attribute(Scanner& in);
  const Type* optional_type(Scanner& in);

  std::unordered_map<std::string_view, Type> types_;  ///< by their text
  std::deque<Type> other_types_;
  std::deque<Attribute> attributes_;
  std::unordered_map<std::string_view, const Type*> type_aliases_;
  std::unordered_map<std::string_view, const Attribute*> attribute_aliases_;
};

}  // namespace tosaref::mlir
