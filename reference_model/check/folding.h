#pragma once

#include <optional>

#include "ops/call.h"
#include "ops/type_row.h"

namespace tosaref {

/// Runs a shape operator during its check, because the rules of later operators read its result.
/// Empty if its loops break a rule, which then is in `op.diagnostics`.
std::optional<Buffer> fold(Check& op, const TypeRow& row);

}  // namespace tosaref
