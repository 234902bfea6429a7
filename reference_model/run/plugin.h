#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "include/tosaref_plugin.h"
#include "ops/context.h"
#include "platform/shared_library.h"
#include "schema/files.h"

namespace tosaref {

/// The CUSTOM operators of a shared library that follows tosaref_plugin.h.
class Plugin {
 public:
  explicit Plugin(const Path& path);
  /// For operators that are linked into the program.
  explicit Plugin(const tosaref_plugin& table);

  /// Null if it has no such operator.
  [[nodiscard]] const CustomOperator* find(std::string_view domain, std::string_view name) const;

 private:
  class Entry final : public CustomOperator {
   public:
    explicit Entry(const tosaref_custom_operator& functions) : functions(functions) {}
    void check(Check& op) const override;
    void run(Call& op) const override;

    tosaref_custom_operator functions;
  };

  void add_entries(const tosaref_plugin* table);

  platform::SharedLibrary library_;
  std::vector<Entry> entries_;
};

}  // namespace tosaref
