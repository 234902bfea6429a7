#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/diagnostic.h"

namespace tosaref {

/// Named values as a user gives them: a command's flags, or a library's options. Reading one of the
/// wrong form throws.
class Settings {
 public:
  Settings() = default;
  /// For flags, which have a rule of their own and "--" before their names.
  Settings(Rule rule, std::string_view prefix) : rule_(rule), prefix_(prefix) {}

  /// A later value of one name counts in place of an earlier one, except in list().
  void add(std::string name, std::string value);
  void replace(std::string name, std::string value);

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = "") const;
  [[nodiscard]] std::string required(std::string_view name) const;
  [[nodiscard]] bool is_on(std::string_view name, bool otherwise = false) const;
  [[nodiscard]] Index number(std::string_view name, Index otherwise, Index least, Index most) const;
  /// A number of bytes, with an optional K, M, G or T.
  [[nodiscard]] Index size(std::string_view name, Index otherwise) const;
  /// Split at commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// The position of the value among `choices`, whatever its case.
  [[nodiscard]] Index choice(std::string_view name, const std::vector<std::string_view>& choices,
                             Index otherwise = 0) const;

  [[noreturn]] void refuse(std::string_view name, std::string_view expected) const;

 private:
  struct Entry {
    std::string name;
    std::string value;
  };
  std::vector<Entry> entries_;
  Rule rule_{Verdict::not_run, "options.value", "a value for each option that needs one"};
  std::string_view prefix_;
};

}  // namespace tosaref
