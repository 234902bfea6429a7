#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace tosaref::platform {

/// Copies share the library, which is unloaded with the last of them.
class SharedLibrary {
 public:
  SharedLibrary() = default;
  explicit SharedLibrary(const std::filesystem::path& path);

  /// Why it has not loaded, in the loader's words. Empty if it has.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Null if it has no such symbol.
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  std::shared_ptr<void> handle_;
  std::string error_;
};

}  // namespace tosaref::platform
