// Reads a file's operations, in the generic form and in the custom forms of LLVM 22 and 24.
#pragma once

#include <map>

#include "mlir/term_parser.h"

namespace tosaref::mlir {

class Parser {
 public:
  /// Reads all but the functions' bodies.
  explicit Parser(Source text);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  const Block& body_of(const Statement& function);

  const Source source;
  /// The functions and variables of all modules, with the attributes of their generic form.
  std::vector<Statement> declarations;
  Entries module_attributes;
  /// The strings at the file's end that dense_resource refers to.
  std::unordered_map<std::string, const Attribute*> resources;
  Index statements_read = 0;

 private:
  void declare(Statement statement);
  void read_resources(Scanner& in, std::string_view group);
  Block read_block(Scanner& in, std::vector<Parameter> parameters = {});
  Parameter read_parameter(Scanner& in, Entries& attributes);
  Statement read_statement(Scanner& in);
  static Name read_name(Scanner& in);
  static Name read_use(Scanner& in);
  static void read_operands(Scanner& in, Statement& statement);
  void read_signature(Scanner& in, Statement& statement);
  void read_attributes(Scanner& in, Statement& statement);
  void read_symbol(Scanner& in, Statement& statement, std::string_view key);
  void read_generic(Scanner& in, Statement& statement);

  // In custom_forms.cpp.
  static std::vector<Parameter> read_assignments(Scanner& in, Statement& statement);
  void read_custom(Scanner& in, Statement& statement);
  void read_module(Scanner& in, Statement& statement);
  void read_function(Scanner& in, Statement& statement);
  void read_call(Scanner& in, Statement& statement);
  void read_return(Scanner& in, Statement& statement);
  void read_constant(Scanner& in, Statement& statement);
  void read_cast(Scanner& in, Statement& statement);
  void read_operator(Scanner& in, Statement& statement);
  void read_branch(Scanner& in, Statement& statement);
  void read_loop(Scanner& in, Statement& statement);
  void read_variable(Scanner& in, Statement& statement);
  void read_variable_access(Scanner& in, Statement& statement);

  TermParser terms_;
  std::map<const Statement*, Block> bodies_;
};

/// Operations of other dialects that change a value's type in name alone.
inline bool is_retyping(std::string_view name) {
  return name == "tensor.cast" || name == "quant.scast" ||
         name == "builtin.unrealized_conversion_cast";
}

[[noreturn]] void refuse_operation(const Source& source, const Statement& statement);

}  // namespace tosaref::mlir
