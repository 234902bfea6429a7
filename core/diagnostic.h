#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/text.h"

namespace tosaref {

/// The outcome of a run. The numbers are the command's exit codes.
enum class Verdict {
  valid,
  unpredictable,  ///< a REQUIRE or a LEVEL_CHECK failed
  error,          ///< an ERROR_IF or an argument rule failed, or the graph is malformed
  not_run,        ///< a bad flag, an unreadable file, or a limit of ours
};

std::string_view to_string(Verdict verdict);

/// Something that must hold. Its name is stable: diagnostics, documents and tests share it.
struct Rule {
  /// What a breach makes of the run.
  Verdict verdict;
  /// "group.name", or a bare name that takes the name of the operator as its group.
  std::string_view name;
  /// What would have been legal, or what to do.
  std::string_view expected;
};

/// The rule's name as users see it, such as "AVG_POOL2D.pad_within_kernel".
std::string full_name(std::string_view rule, Op op);

/// The node that a diagnostic is about.
struct Site {
  Op op;
  NodeId node;  ///< its position in the file's list for the region
  std::string region;
  std::string location;
};

/// One breach of one rule.
struct Diagnostic {
  Verdict verdict;
  std::string rule;
  std::string found;  ///< what breaks the rule, with the values
  std::string expected;
  std::optional<Site> site;
  std::string tensor;
  std::optional<Shape> element;  ///< an index into `tensor`
  std::string file;

  /// Names the node, and its first output unless a tensor is named already.
  void attach_to(const Region& region, NodeId node);
};

Diagnostic vdiagnose(const Rule& rule, fmt::string_view found, fmt::format_args values);

template <class... Values>
Diagnostic diagnose(const Rule& rule, fmt::format_string<Values...> found, Values&&... values) {
  return vdiagnose(rule, found, fmt::make_format_args(values...));
}

/// A few labelled lines, for a terminal or a log.
std::string to_string(const Diagnostic& diagnostic);

/// The worst of them: error, then unpredictable, then not run. Valid if there are none.
Verdict verdict_of(const std::vector<Diagnostic>& diagnostics);

/// The one exception that tosaref throws.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic);
  explicit Failure(std::vector<Diagnostic> all);

  [[nodiscard]] Verdict verdict() const { return verdict_of(diagnostics); }
  [[nodiscard]] const char* what() const noexcept override;

  std::vector<Diagnostic> diagnostics;  ///< never empty
};

[[noreturn]] void vfail(const Rule& rule, fmt::string_view found, fmt::format_args values);

/// Throws a Failure. Whoever catches it on the way up adds the operator, the element or the file.
/// The values are copied, so that a hot loop need not keep them in memory for this call's sake.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(
    const Rule& rule, fmt::format_string<const Values&...> found,
    const Values... values) {  // NOLINT(performance-unnecessary-value-param)
  vfail(rule, found, fmt::make_format_args(values...));
}

/// Runs `work`, and returns what went wrong in it, whatever was thrown.
std::vector<Diagnostic> attempt(const std::function<void()>& work);

/// Runs `work`, and names `file` in any failure that does not name a file yet.
template <class Work>
auto concerning_file(const std::string& file, Work work) {
  try {
    return work();
  } catch (Failure& failure) {
    for (Diagnostic& diagnostic : failure.diagnostics) {
      if (diagnostic.file.empty()) diagnostic.file = file;
    }
    throw;
  }
}

}  // namespace tosaref
