#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/diagnostic.h"

namespace tosaref::cli {

/// A command line without the program's name.
using Words = std::vector<std::string>;

inline constexpr Rule flags_valid{Verdict::not_run, "command.flags", "flags as --help lists them"};

struct Flag {
  std::string names;  ///< "threads", or "p,precise_mode"
  /// What --help calls the value. Empty for a switch, which may still be followed by 0 or 1.
  std::string value;
  std::string help;
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

/// A parsed command line. Every command has -h and --help. A value of the wrong form throws.
class Flags {
 public:
  /// `introduction` starts the help: the usage, and examples.
  Flags(std::string introduction, const std::vector<FlagGroup>& groups, const Words& words);
  ~Flags();

  /// Prints the help if it is asked for, and says whether it was.
  [[nodiscard]] bool answer_help() const;

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise = "") const;
  [[nodiscard]] std::string required(const std::string& name) const;
  [[nodiscard]] bool is_on(const std::string& name, bool otherwise = false) const;
  [[nodiscard]] Index number(const std::string& name, Index otherwise, Index least,
                             Index most) const;
  /// A number of bytes, with an optional K, M, G or T.
  [[nodiscard]] Index size(const std::string& name, Index otherwise) const;
  /// Split at commas. A flag that is repeated adds to the list.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  /// The position of the value among `choices`, whatever its case.
  [[nodiscard]] Index choice(const std::string& name, const std::vector<std::string_view>& choices,
                             Index otherwise = 0) const;

  /// The words that are not flags. Throws on an unknown flag, and unless there are from `least` to
  /// `most` of them.
  [[nodiscard]] Words operands(Index least, Index most, std::string_view what) const;

  [[noreturn]] void refuse(const std::string& name, const std::string& expected) const;

 private:
  struct Parsed;
  std::string introduction_;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace tosaref::cli
