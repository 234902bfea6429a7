#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tosaref::cli {

/// A sentence to append to a message, with the name that `typed` is a slip for. Empty if none is
/// near.
std::string suggestion_for(std::string_view typed, const std::vector<std::string>& names);

}  // namespace tosaref::cli
