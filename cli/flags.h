#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/settings.h"

namespace tosaref::cli {

/// A command line without the program's name.
using Words = std::vector<std::string>;

inline constexpr Rule flags_valid{Verdict::not_run, "command.flags", "flags as --help lists them"};

struct Flag {
  std::string names;  ///< "threads", or "p,precise_mode"
  /// What --help calls the value. Empty for a switch, which may still be followed by 0 or 1.
  std::string value;
  std::string help;
  bool takes_flags = false;     ///< its value may start with --
  bool gives_operands = false;  ///< its values are taken as the last of the operands
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

void print_version();

/// A parsed command line. Every command has -h, --help and --version. A repeated flag adds to a
/// list.
class Flags : public Settings {
 public:
  /// `introduction` starts the help: the usage, and examples.
  Flags(std::string introduction, const std::vector<FlagGroup>& groups, const Words& words);
  ~Flags();

  /// Prints the help or the version if it is asked for, and says whether it was.
  [[nodiscard]] bool answer_help() const;

  /// The words that are not flags. Throws on an unknown flag, and unless there are from `least` to
  /// `most` of them.
  [[nodiscard]] Words operands(Index least, Index most, std::string_view what) const;

 private:
  struct Parsed;
  std::string introduction_;
  bool has_own_version_ = false;
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace tosaref::cli
