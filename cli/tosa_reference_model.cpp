#include "cli/outcome.h"
#include "cli/reference_model_command.h"

int main(int argc, char** argv) {
  return tosaref::cli::run_program(tosaref::cli::reference_model_command, argc, argv);
}
