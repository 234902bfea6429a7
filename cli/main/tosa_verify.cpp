#include "cli/commands.h"
#include "cli/outcome.h"

int main(int argc, char** argv) {
  return tosaref::cli::run_program(tosaref::cli::verify_command, argc, argv);
}
