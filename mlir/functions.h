// Which function of a file runs, and what its inputs and outputs are called.
#pragma once

#include "mlir/parser.h"

namespace tosaref::mlir {

/// The text of a string or a symbol among the statement's attributes. Empty if there is none.
std::string text_attribute(const Statement& statement, std::string_view key);

class Functions {
 public:
  explicit Functions(const Parser& parser);

  /// An empty name means main, or else the only public function.
  [[nodiscard]] const Statement& chosen(const std::string& name) const;
  [[nodiscard]] const Statement& called_by(const Statement& call) const;
  [[nodiscard]] const Type& signature_of(const Statement& function) const;

 private:
  [[nodiscard]] const Statement* find_function(const std::string& name) const;

  const Source& source_;
  std::multimap<std::string, const Statement*> by_name_;
};

/// What front ends have noted as their names. Empty where they have not.
std::vector<std::string> input_names(const Statement& function, Index count);
std::vector<std::string> output_names(const Statement& function, Index count);

}  // namespace tosaref::mlir
