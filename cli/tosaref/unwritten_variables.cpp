#include "cli/tosaref/unwritten_variables.h"

#include <memory>
#include <mutex>
#include <set>

#include "cli/outcome.h"
#include "core/text.h"

namespace tosaref::cli {
namespace {

constexpr Rule no_zeros_assumed{
    Verdict::valid, "variable.assumed_zero",
    "an initial value or an earlier write, without which the specification leaves the result "
    "unpredictable. --strict_variables reports it so"};

struct Warned {
  std::mutex mutex;
  std::set<std::string> names;
};

}  // namespace

FlagGroup variable_flags() {
  return {"Variable",
          {{"strict_variables", "",
            "Reading a variable that has no value is unpredictable, and does not give zeros"}}};
}

UnwrittenReadHandler unwritten_read_handler(const Flags& flags) {
  if (flags.is_on("strict_variables")) return {};
  return [warned = std::make_shared<Warned>()](const Value& variable) {
    const std::lock_guard lock(warned->mutex);
    if (warned->names.insert(variable.name).second)
      warn({diagnose(no_zeros_assumed,
                     "{} is read before anything is written to it, and is assumed to hold zeros",
                     quote(variable.name))});
  };
}

}  // namespace tosaref::cli
