#include "cli/tosaref/commands.h"
#include "core/op.h"
#include "manual/pages.h"

namespace tosaref::cli {
namespace {

constexpr const char* op_help = R"(Usage: tosaref op [OPERATOR]

Prints an operator's page of the manual, or without one the list of operators.

  tosaref op AVG_POOL2D
)";

}  // namespace

int op_command(const Words& words) {
  const Flags flags(op_help, {{"Other", {}}}, words);
  if (flags.answer_help()) return 0;
  const Words named = flags.operands(0, 1, "at most one operator");
  const std::string name = named.empty() ? "README" : upper_case(named[0]);
  const Op op = parse_op(name);
  const std::optional<std::string> page = manual_page(op == Op::UNKNOWN ? name : to_string(op));
  if (!page) {
    fail({flags_valid.verdict, flags_valid.name, "one of those that `tosaref op` lists"},
         "TOSA has no operator {}", quote(named[0]));
  }
  fmt::print("{}", *page);
  return 0;
}

}  // namespace tosaref::cli
