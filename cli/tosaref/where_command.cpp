#include <algorithm>

#include "cli/tosaref/commands.h"
#include "platform/this_process.h"
#include "schema/files.h"

namespace tosaref::cli {
namespace {

constexpr const char* where_help = R"text(Usage: tosaref where [PROGRAM]

Prints the paths of tosa_reference_model, tosa_verify and infer_shapes, or of one of them. The
Python package keeps them off the PATH, where Arm's programs of those names may be.

  "$(tosaref where tosa_reference_model)" --test_desc desc.json
)text";

}  // namespace

int where_command(const Words& words) {
  const Flags flags(where_help, {{"Other", {}}}, words);
  if (flags.answer_help()) return 0;

  const Words programs{"tosa_reference_model", "tosa_verify", "infer_shapes"};
  const Words named = flags.operands(0, 1, "at most one program");
  const Path folder = platform::program_path().parent_path();
  for (const std::string& name : named.empty() ? programs : named) {
    if (std::ranges::count(programs, name) == 0)
      fail(flags_valid, "{}, which is none of {}", quote(name), quote_list(programs));
    fmt::print("{}\n", (folder / name).string());
  }
  return 0;
}

}  // namespace tosaref::cli
