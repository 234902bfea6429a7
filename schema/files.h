#pragma once

#include <filesystem>
#include <initializer_list>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "core/diagnostic.h"

namespace tosaref {

using Path = std::filesystem::path;

inline constexpr Rule file_readable{Verdict::not_run, "file.readable",
                                    "an ordinary file that exists and may be read; check the name "
                                    "and the folder that it is relative to"};
inline constexpr Rule file_writable{Verdict::not_run, "file.writable",
                                    "a place that may be written, with room for the file"};

/// The file's contents, read-only. They are paged in on demand and shared between processes.
Buffer map_file(const Path& path);

inline std::string_view as_text(const Buffer& buffer) {
  return {buffer.as<const char>(), static_cast<std::size_t>(buffer.size())};
}

inline std::span<const std::byte> as_bytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// Files that appear together and whole, or not at all.
///
/// Each is written under a temporary name beside its target. Until commit() renames them, a failure
/// or a kill leaves any older file untouched.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  /// Writes the parts one after another, and makes any folder that is missing.
  void add(const Path& path, std::initializer_list<std::span<const std::byte>> parts);
  void commit();

 private:
  struct Pending {
    Path temporary;
    Path target;
  };
  std::vector<Pending> pending_;
};

/// Ordinary files, which need not exist yet, under whatever names lead to them.
class FileSet {
 public:
  void add(const Path& path);
  [[nodiscard]] bool contains(const Path& path) const;

 private:
  std::set<std::string> identities_;
};

/// Whether two names lead to one such file.
bool is_same_file(const Path& a, const Path& b);

/// Whether the name is free, or is that of an empty folder.
bool is_vacant(const Path& folder);
/// Throws a Failure unless it is.
void require_empty(const Path& folder);
/// The folder of that name, or else with the first number that is free.
Path vacant_folder(const std::string& name);

/// What Arm's tools add to the name of a block-scaled tensor, or of its file, for its scales.
inline constexpr std::string_view scale_suffix = "_scale";

/// x_scale.npy for x.npy.
Path scale_path(const Path& values);

/// Names for the files of one folder, after names that may hold anything.
class FileNames {
 public:
  /// Letters, digits, '-' and '_' alone. It differs from each earlier one, in more than case.
  std::string claim(std::string_view wanted);
  /// For a tensor's file. A block-scaled tensor also takes the name of its scales.
  std::string claim(const Value& tensor, std::string_view prefix = "");

 private:
  std::set<std::string> taken_;
};

/// A new hidden folder, which goes away with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  Path path;
};

/// Writes into a file that exists, and makes it longer if need be.
void write_into(const Path& path, Index offset, std::span<const std::byte> bytes);

/// OutputFiles for a single file.
void write_file(const Path& path, std::span<const std::byte> contents);

}  // namespace tosaref
