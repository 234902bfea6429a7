#pragma once

// The pages of docs/operators/, built into the program.

#include <optional>
#include <string>
#include <string_view>

#include "core/op.h"

namespace tosaref {

/// An operator's page, or "README" for the index, as text for a terminal.
std::optional<std::string> manual_page(std::string_view name);

/// The first paragraph of its page, and that of its tolerance.
std::string rule_in_words(Op op);

}  // namespace tosaref
