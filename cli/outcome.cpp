#include "cli/outcome.h"

#include <algorithm>
#include <cstdio>

#include "platform/this_process.h"
#include "schema/files.h"

namespace tosaref::cli {

int run_program(int (*command)(const Words& words), int argc, char** argv) {
  platform::survive_file_size_limit();
  int exit_code = 0;
  const std::vector<Diagnostic> failures = outcome_of([&] {
    exit_code = command({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      fail(file_writable, "standard output cannot be written");
  });
  return failures.empty() ? exit_code : conclude(failures);
}

void warn(const std::vector<Diagnostic>& warnings) { conclude(warnings); }

int conclude(const std::vector<Diagnostic>& diagnostics) {
  constexpr Index most_shown = 100;
  for (Index i : range(std::min<Index>(std::ssize(diagnostics), most_shown))) {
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
