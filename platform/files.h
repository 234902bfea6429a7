#pragma once

// What std::filesystem lacks. A refusal by the system is a std::system_error.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace tosaref::platform {

using Path = std::filesystem::path;
using Parts = std::initializer_list<std::span<const std::byte>>;

struct Mapping {
  std::shared_ptr<std::byte> data;  ///< read-only; null for an empty file
  std::int64_t size = 0;
};

/// Empty for a folder, a pipe or a device.
std::optional<Mapping> map_ordinary_file(const Path& path);

/// A copy that is mapped from a temporary file without a name. It takes memory only where it is
/// read, and nothing can change it.
Mapping map_copy(const Mapping& original);

/// For a part of a Mapping: frees its pages, until they are read again. Any other memory
/// stays as it is.
void release_mapped_pages(const std::shared_ptr<std::byte>& start, std::int64_t size);

/// The name must be free.
void write_new_file(const Path& path, Parts parts);

/// Into a file or a device that exists. A file grows if need be.
void write_at(const Path& path, std::int64_t offset, Parts parts);

/// Equal for all names that lead to one ordinary file, which need not exist yet. Empty for a device
/// or a folder.
std::string file_identity(const Path& path);

/// A part of a file's name that no other thread or process is given.
std::string unique_tag();

/// Makes a folder whose name is `prefix` and six random characters.
Path make_unique_folder(const Path& prefix);

/// Keeps other processes out for as long as it lives, or its process does.
class FileLock {
 public:
  /// The file is made if it is missing.
  explicit FileLock(const Path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// False if another process has the lock. On a file system without locks, none has.
  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  int file_;
  bool is_held_;
};

/// Whether the whole text matches a pattern with the shell's wildcards.
bool matches_wildcards(const std::string& pattern, const std::string& text);

}  // namespace tosaref::platform
