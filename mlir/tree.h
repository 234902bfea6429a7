// MLIR's generic form, as a small tree. The custom forms are read into it too. Its texts point
// into the source, and its types and attributes into the parser.
#pragma once

#include <optional>
#include <vector>

#include "mlir/scanner.h"

namespace tosaref::mlir {

struct Type {
  enum Kind { other, element, tensor, shape, function };

  Kind kind = other;
  std::string_view text;
  /// Unknown for an element type that TOSA lacks. A quantized type has that of its storage.
  DType dtype = DType::Unknown;
  bool is_unsigned = false;
  Shape sizes;  ///< -1 for a dynamic one
  bool is_unranked = false;
  std::optional<Position> scales;  ///< where a block-scaled constant's type lists them
  std::vector<const Type*> inputs;
  std::vector<const Type*> results;
};

struct Attribute;

struct Entry {
  std::string_view key;
  const Attribute* value;
  /// Whether it is written as the operation's own, so that it cannot be a mere annotation.
  bool is_property = false;
};
using Entries = std::vector<Entry>;

/// Null if there is none.
inline const Attribute* find(const Entries& entries, std::string_view key) {
  for (const Entry& entry : entries) {
    if (entry.key == key || (entry.key.find('\\') != entry.key.npos && unescaped(entry.key) == key))
      return entry.value;
  }
  return nullptr;
}

struct Attribute {
  enum Kind {
    other,
    word,  ///< true, or the case of an enumeration
    number,
    string,  ///< or a symbol
    type,
    list,
    dictionary,
    dense,  ///< its literal is read later, from `at`, since the type comes after it
    resource,
    location,  ///< its text is its first name, with any line and column
  };

  Kind kind = other;
  Position at;
  std::string_view text;
  const Type* of_type = nullptr;
  Entries items;  ///< those of a list have no keys
};

/// A value's name where it is defined, or where it is used.
struct Name {
  std::string_view text;
  Position at;
  /// In a definition, how many results share the name. In a use, which of them is meant.
  Index number = 0;
};

struct Parameter {
  Name name;
  const Type* type = nullptr;
};

struct Statement;

struct Block {
  std::vector<Parameter> parameters;
  std::vector<Statement> statements;
};

/// What MLIR calls an operation.
struct Statement {
  std::string_view name;
  Position at;
  std::vector<Name> results;
  std::vector<Name> operands;
  std::vector<const Type*> operand_types;  ///< empty where the form leaves them out
  std::vector<const Type*> result_types;
  Entries attributes;
  std::vector<Block> regions;
  std::string_view location;
  /// A function's is read only if it runs, so that the others may hold anything.
  std::optional<Position> body;
};

}  // namespace tosaref::mlir
