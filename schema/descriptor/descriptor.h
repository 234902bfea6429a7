#pragma once

// The test descriptor, desc.json: which graph to run, on which files.

#include <optional>
#include <string>
#include <vector>

#include "core/limits.h"
#include "schema/files.h"

namespace tosaref {

/// The members have the names of the JSON keys, and of the flags that override them. A list that
/// the file leaves out is empty.
struct Descriptor {
  std::string tosa_file;
  std::vector<std::string> ifm_name;
  std::vector<std::string> ifm_file;
  std::vector<std::string> ofm_name;
  std::vector<std::string> ofm_file;
  std::vector<std::string> variable_name;
  std::vector<std::string> variable_file;
  bool bounds_file_required = false;  ///< under test_requirements

  /// Calls `visit(key, list)` for each list.
  template <class Self, class Visitor>
  static void for_each_list(Self& descriptor, Visitor visit) {
    visit("ifm_name", descriptor.ifm_name);
    visit("ifm_file", descriptor.ifm_file);
    visit("ofm_name", descriptor.ofm_name);
    visit("ofm_file", descriptor.ofm_file);
    visit("variable_name", descriptor.variable_name);
    visit("variable_file", descriptor.variable_file);
  }
};

/// Ignores keys that it does not know.
Descriptor read_descriptor(const Path& path, const Limits& limits = {});
Descriptor parse_descriptor(std::string_view text, const Limits& limits = {});

}  // namespace tosaref
