#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "core/rule.h"
#include "core/text.h"

namespace tosaref {

/// The rule's name as users see it, such as "AVG_POOL2D.pad_within_kernel".
std::string full_name(std::string_view rule, Op op);

/// The node that a diagnostic is about.
struct Site {
  Op op;
  NodeId node;  ///< its position in the file's list for the region
  std::string region;
  std::string location;
};

/// Such as "ADD, number 3 in region 'main'".
std::string to_string(const Site& site);

/// One breach of one rule. If its verdict is valid, it is only a warning.
struct Diagnostic {
  Verdict verdict;
  std::string rule;
  std::string found;  ///< what breaks the rule, with the values
  std::string expected;
  std::optional<Site> site;
  std::string tensor;
  std::optional<Shape> element;  ///< an index into `tensor`
  std::string file;
  const void* rule_identity = nullptr;
  std::shared_ptr<const SourceLine> source;

  [[nodiscard]] std::string location() const {
    return location_text(source, site ? site->location : "");
  }

  /// Names the node, and its first output unless a tensor is named already.
  void attach_to(const Region& region, NodeId node);

  /// For code that treats one rule apart. `other` must be the rule's one definition, not a copy.
  [[nodiscard]] bool breaks(const Rule& other) const { return rule_identity == &other; }
};

Diagnostic vdiagnose(const Rule& rule, fmt::string_view found, fmt::format_args values);

template <class CheckedFormat>
fmt::string_view pattern_of(const CheckedFormat& format) {
#if FMT_VERSION < 100000
  return format;
#else
  return format.get();
#endif
}

template <class... Values>
Diagnostic diagnose(const Rule& rule, fmt::format_string<Values...> found, Values&&... values) {
  return vdiagnose(rule, pattern_of(found), fmt::make_format_args(values...));
}

/// A few labelled lines, for a terminal or a log.
std::string to_string(const Diagnostic& diagnostic);

/// The worst of them: internal error, then error, then unpredictable, then not run. Valid if there
/// are none.
Verdict verdict_of(const std::vector<Diagnostic>& diagnostics);

/// What is wrong with a graph, a file or a flag, or stops the run from outside.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic);
  explicit Failure(std::vector<Diagnostic> all);

  [[nodiscard]] Verdict verdict() const { return verdict_of(diagnostics); }
  [[nodiscard]] const char* what() const noexcept override;

  std::vector<Diagnostic> diagnostics;  ///< never empty
};

/// A fault of tosaref's that it has noticed itself. It is no Failure, so that no handler can take
/// it for the fault of a graph or a device.
class InternalError : public std::exception {
 public:
  explicit InternalError(Diagnostic diagnostic) : diagnostic(std::move(diagnostic)) {}
  [[nodiscard]] const char* what() const noexcept override { return diagnostic.found.c_str(); }

  Diagnostic diagnostic;
};

[[noreturn]] void vfail(const Rule& rule, fmt::string_view found, fmt::format_args values);

/// Throws a Failure. Whoever catches it on the way up adds the operator, the element or the file.
/// The values are copied, so that a hot loop need not keep them in memory for this call's sake.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(
    const Rule& rule, fmt::format_string<const Values&...> found,
    const Values... values) {  // NOLINT(performance-unnecessary-value-param)
  vfail(rule, pattern_of(found), fmt::make_format_args(values...));
}

inline constexpr Rule memory_available{Verdict::not_run, "run.memory",
                                       "more free memory, fewer threads, or a smaller graph"};
inline constexpr Rule system_allows{Verdict::not_run, "run.system",
                                    "files that may be read and written, and room for them"};

/// Runs `work`, and returns the diagnostics of a Failure, or of the system's refusal. Any other
/// exception is a fault in tosaref, and passes through.
std::vector<Diagnostic> attempt(const std::function<void()>& work);

/// Whether `work` has a valid verdict. A limit or a watchdog that stops it says nothing of that,
/// and is thrown again.
bool runs_validly(const std::function<void()>& work);

/// The same for the edge of a program or a library: it also reports a fault in tosaref.
std::vector<Diagnostic> outcome_of(const std::function<void()>& work);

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
  } catch (InternalError& error) {
    if (error.diagnostic.file.empty()) error.diagnostic.file = file;
    throw;
  }
}

}  // namespace tosaref
