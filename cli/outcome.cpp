#include "cli/outcome.h"

#include <algorithm>
#include <cstdio>

namespace tosaref::cli {
namespace {

constexpr Rule memory_available{Verdict::not_run, "run.memory",
                                "more free memory, or a smaller graph"};
constexpr Rule system_cooperates{
    Verdict::not_run, "run.system",
    "no failure of the system. If the message is no clue, please report it"};

}  // namespace

std::vector<Diagnostic> attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (Failure& failure) {
    return std::move(failure.diagnostics);
  } catch (const std::bad_alloc&) {
    return {diagnose(memory_available, "the system refuses to allocate more")};
  } catch (const std::exception& error) {
    return {diagnose(system_cooperates, "{}", printable(error.what()))};
  }
}

int conclude(const std::vector<Diagnostic>& diagnostics) {
  constexpr Index most_shown = 100;
  for (Index i : range(std::min(std::ssize(diagnostics), most_shown))) {
    std::fputs(to_string(diagnostics[i]).c_str(), stderr);
  }
  if (const Index rest = std::ssize(diagnostics) - most_shown; rest > 0) {
    std::fputs(
        fmt::format("... and {} more; tosa_reference_model --report lists all\n", rest).c_str(),
        stderr);
  }
  return static_cast<int>(verdict_of(diagnostics));
}

}  // namespace tosaref::cli
