#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace tosaref {

/// The outcome of a run. The numbers are the command's exit codes.
enum class Verdict {
  valid,
  unpredictable,        ///< a REQUIRE or a LEVEL_CHECK failed
  error,                ///< an ERROR_IF or an argument rule failed, or the graph is malformed
  not_run,              ///< a bad flag, an unreadable file, or a limit of ours
  internal_error = 70,  ///< a fault in tosaref itself; the number is that of EX_SOFTWARE
};

std::string_view to_string(Verdict verdict);

/// What in a run's data can break a REQUIRE.
enum class Hazard {
  unknown,         ///< no analysis can rule it out
  none,            ///< the graph's check decides it
  illegal_value,   ///< an element outside the legal values of its argument
  overflow,        ///< an integer result or partial sum outside its type
  beyond_shift,    ///< a value that is too large for apply_scale_32's shift
  scaled_too_far,  ///< a result of apply_scale_16 outside int32
  steep_table,
  repeated_index,
  power_of_zero,
  undeclared_variable,
  redeclared_variable,
  unwritten_variable,
};

/// How the specification states a rule.
struct Statement {
  Verdict verdict;
  std::string_view kind;  ///< empty for a rule that is ours
  std::string_view condition;
  Hazard hazard = Hazard::unknown;
};

/// The graph is in error if the condition holds.
struct ERROR_IF : Statement {
  explicit constexpr ERROR_IF(std::string_view condition)
      : Statement{Verdict::error, "ERROR_IF", condition} {}
};

/// The result is unpredictable unless the condition holds.
struct REQUIRE : Statement {
  // The parentheses keep a test framework's macro of this name from expanding.
  explicit constexpr(REQUIRE)(std::string_view condition, Hazard hazard = Hazard::unknown)
      : Statement{Verdict::unpredictable, "REQUIRE", condition, hazard} {}
};

/// The same, for a limit that the level sets.
struct LEVEL_CHECK : Statement {
  explicit constexpr LEVEL_CHECK(std::string_view condition)
      : Statement{Verdict::unpredictable, "LEVEL_CHECK", condition, Hazard::none} {}
};

/// The graph is in error unless the condition holds, which is in an operator's table of arguments
/// or of types, and not in its pseudocode.
struct SIGNATURE : Statement {
  explicit constexpr SIGNATURE(std::string_view condition)
      : Statement{Verdict::error, "SIGNATURE", condition} {}
};

/// Something that must hold. Its name is stable: diagnostics, documents and tests share it.
struct Rule : Statement {
  constexpr Rule(std::string_view name, Statement statement, std::string_view expected)
      : Statement(statement), name(name), expected(expected) {}

  /// For a rule that the specification does not state, such as one on files or flags.
  constexpr Rule(Verdict verdict, std::string_view name, std::string_view expected)
      : Rule(name, {verdict}, expected) {}

  /// "group.name", or a bare name that takes the name of the operator as its group.
  std::string_view name;
  /// What would have been legal, or what to do.
  std::string_view expected;
};

/// Code tells rules apart by their address, so a list refers to them and holds no copies.
using Rules = std::vector<std::reference_wrapper<const Rule>>;

}  // namespace tosaref
