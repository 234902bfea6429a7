#pragma once

#include <string>
#include <vector>

#include "core/features.h"

namespace tosaref {

/// Which tests to make or to run, or which tensors to dump. An empty list allows all.
struct Selection {
  Features offered = all_features;
  std::vector<std::string> operators;  ///< in capitals
  /// A name must contain one of these. They may have the shell's wildcards.
  std::vector<std::string> names;

  [[nodiscard]] bool allows_name(const std::string& name) const;
  [[nodiscard]] bool allows_operator(std::string_view name) const;
  [[nodiscard]] bool allows(Features needs) const { return unmet(needs, offered).empty(); }
  /// Whether it may leave out tests that suit the device.
  [[nodiscard]] bool is_filtered() const { return !operators.empty() || !names.empty(); }
};

/// In words, such as "those of ADD".
std::string to_string(const Selection& selection);

}  // namespace tosaref
