#include "core/diagnostic.h"

#include <algorithm>
#include <system_error>
#include <utility>

namespace tosaref {

std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::valid: return "valid";
    case Verdict::unpredictable: return "unpredictable";
    case Verdict::error: return "error";
    case Verdict::internal_error: return "internal error";
    case Verdict::not_run: break;
  }
  return "not run";
}

std::string full_name(std::string_view rule, Op op) {
  const bool has_group = rule.find('.') != std::string_view::npos;
  return has_group ? std::string(rule) : fmt::format("{}.{}", op, rule);
}

void Diagnostic::attach_to(const Region& region, NodeId node) {
  const Node& at = region.nodes[node];
  site = Site{at.op, node, region.name, at.location};
  if (at.source) source = at.source;
  rule = full_name(rule, at.op);
  if (tensor.empty() && !at.outputs.empty()) tensor = region.values[at.outputs.front()].name;
}

Diagnostic vdiagnose(const Rule& rule, fmt::string_view found, fmt::format_args values) {
  return {.verdict = rule.verdict,
          .rule = std::string(rule.name),
          .found = fmt::vformat(found, values),
          .expected = std::string(rule.expected),
          .rule_identity = &rule};
}

std::string to_string(const Site& site) {
  return fmt::format("{}, number {} in region {}", site.op, site.node, quote(site.region));
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = fmt::format(
      "{}: {}\n", diagnostic.verdict == Verdict::valid ? "warning" : to_string(diagnostic.verdict),
      diagnostic.rule);
  const auto add_line = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("  {:<9} {}\n", label, content);
  };
  const SourceLine* source = diagnostic.source.get();
  if (source == nullptr || source->file != diagnostic.file)
    add_line("file", printable(diagnostic.file));
  if (source != nullptr) {
    add_line("at", fmt::format("{}:{}:{}", printable(source->file), source->line, source->column));
    add_line("line", printable(source->text));
  }
  if (const auto& site = diagnostic.site) {
    add_line("operator", to_string(*site));
    add_line("source", printable(site->location));
  }
  if (!diagnostic.tensor.empty()) add_line("tensor", quote(diagnostic.tensor));
  if (diagnostic.element) add_line("element", to_string(*diagnostic.element));
  add_line("found", diagnostic.found);
  add_line("expected", diagnostic.expected);
  return text;
}

std::vector<Diagnostic> attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (Failure& failure) {
    return std::move(failure.diagnostics);
  } catch (const std::bad_alloc&) {
    return {diagnose(memory_available, "the system refuses to allocate more")};
  } catch (const std::system_error& error) {
    return {diagnose(system_allows, "{}", printable(error.what()))};
  }
}

std::vector<Diagnostic> outcome_of(const std::function<void()>& work) {
  constexpr Rule no_fault_of_ours{Verdict::internal_error, "run.internal",
                                  "no such fault. It is tosaref's own, and not the graph's or a "
                                  "device's: please report it, with the command and its files"};
  try {
    return attempt(work);
  } catch (InternalError& error) {
    return {std::move(error.diagnostic)};
  } catch (const std::exception& error) {
    return {diagnose(no_fault_of_ours, "{}", printable(error.what()))};
  }
}

Verdict verdict_of(const std::vector<Diagnostic>& diagnostics) {
  for (const Verdict verdict :
       {Verdict::internal_error, Verdict::error, Verdict::unpredictable, Verdict::not_run}) {
    const auto has_it = [&](const Diagnostic& diagnostic) { return diagnostic.verdict == verdict; };
    if (std::any_of(diagnostics.begin(), diagnostics.end(), has_it)) return verdict;
  }
  return Verdict::valid;
}

Failure::Failure(Diagnostic diagnostic) : diagnostics{std::move(diagnostic)} {}

Failure::Failure(std::vector<Diagnostic> all) : diagnostics(std::move(all)) {}

const char* Failure::what() const noexcept { return diagnostics.front().found.c_str(); }

void vfail(const Rule& rule, fmt::string_view found, fmt::format_args values) {
  throw Failure(vdiagnose(rule, found, values));
}

bool runs_validly(const std::function<void()>& work) {
  std::vector<Diagnostic> faults = attempt(work);
  if (verdict_of(faults) == Verdict::not_run) throw Failure(std::move(faults));
  return faults.empty();
}

}  // namespace tosaref
