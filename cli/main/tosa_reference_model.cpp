#include "cli/commands.h"
#include "cli/outcome.h"

int main(int argc, char** argv) {
  using namespace tosaref::cli;
  int exit_code = 0;
  const auto failures = attempt([&] {
    exit_code = reference_model_command({argv + 1, argv + argc});
  });
  return failures.empty() ? exit_code : conclude(failures);
}
