#include "schema/files.h"

#include <algorithm>
#include <list>
#include <system_error>

#include "platform/files.h"

namespace tosaref {
namespace {

constexpr Rule files_distinct{Verdict::not_run, "file.distinct",
                              "a file of its own for each result"};

[[noreturn]] void refuse(const Rule& rule, const Path& path, const std::string& cause) {
  Diagnostic diagnostic = diagnose(rule, "{}", cause);
  diagnostic.file = path.string();
  throw Failure(diagnostic);
}

/// Runs `work`, and reports the system's refusal as a breach of `rule` by this file.
template <class Work>
auto on_file(const Rule& rule, const Path& path, Work work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    refuse(rule, path, error.code().message());
  }
}

void remove_if_present(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

void make_folder(const Path& folder, const Path& wanted) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) refuse(file_writable, wanted, error.message());
}

/// A second name for a file that is about to be replaced, so that it can be put back.
class Backup {
 public:
  Backup(Path target, Path name) : target_(std::move(target)), name_(std::move(name)) {
    std::error_code error;
    std::filesystem::create_hard_link(target_, name_, error);
    was_absent_ = error == std::errc::no_such_file_or_directory;
  }
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup() { remove_if_present(name_); }

  void restore() const {
    if (was_absent_) return remove_if_present(target_);
    std::error_code ignored;  // the caller is already reporting a failure
    std::filesystem::rename(name_, target_, ignored);
  }

 private:
  Path target_;
  Path name_;
  bool was_absent_;
};

}  // namespace

Buffer map_file(const Path& path) {
  const auto mapping =
      on_file(file_readable, path, [&] { return platform::map_ordinary_file(path); });
  if (!mapping)
    refuse(file_readable, path,
           std::filesystem::is_directory(path) ? "a folder" : "a pipe or a device");
  Buffer mapped(mapping->data, mapping->size);
#ifdef TOSAREF_SANITIZED
  // No sanitizer sees a read past the end of a mapped file.
  if (!mapped.empty() && mapped.size() < 1 << 20) return Buffer::copy_of(mapped.bytes());
#endif
  return mapped;
}

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) remove_if_present(file.temporary);
}

void OutputFiles::add(const Path& path, std::initializer_list<std::span<const std::byte>> parts) {
  namespace fs = std::filesystem;
  std::error_code ignored;  // if one of these steps fails, so does the open, with the same cause
  const fs::file_status status = fs::status(path, ignored);
  // Renaming onto a device such as /dev/null would replace the device.
  if (fs::exists(status) && !fs::is_regular_file(status))
    return on_file(file_writable, path, [&] { platform::write_at(path, 0, parts); });

  const Path target = fs::exists(status) ? fs::canonical(path, ignored) : path;
  make_folder(target.parent_path(), path);
  const Path temporary = target.parent_path() / (".tosaref-" + platform::unique_tag() + ".partial");
  pending_.push_back({temporary, target});
  on_file(file_writable, path, [&] { platform::write_new_file(temporary, parts); });
}

void OutputFiles::commit() {
  FileSet targets;
  for (const Pending& file : pending_) {
    if (targets.contains(file.target)) refuse(files_distinct, file.target, "two results go to it");
    targets.add(file.target);
  }
  std::list<Backup> backups;
  for (const Pending& file : pending_) {
    if (&file != &pending_.back()) backups.emplace_back(file.target, file.temporary.string() + "~");
    std::error_code error;
    std::filesystem::rename(file.temporary, file.target, error);
    if (!error) continue;
    for (const Backup& each : backups) each.restore();
    refuse(file_writable, file.target, error.message());
  }
  pending_.clear();
}

void FileSet::add(const Path& path) {
  if (std::string identity = platform::file_identity(path); !identity.empty())
    identities_.insert(std::move(identity));
}

bool FileSet::contains(const Path& path) const {
  return identities_.contains(platform::file_identity(path));
}

bool is_same_file(const Path& a, const Path& b) {
  const std::string identity = platform::file_identity(a);
  return !identity.empty() && identity == platform::file_identity(b);
}

bool is_vacant(const Path& folder) {
  namespace fs = std::filesystem;
  const auto is_leftover = [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with(".tosaref-");
  };
  return !fs::exists(folder) ||
         (fs::is_directory(folder) && std::all_of(fs::directory_iterator(folder), {}, is_leftover));
}

std::string FileNames::claim(std::string_view wanted) {
  std::string name(wanted.substr(0, 200));
  for (char& letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (code > 127 || (std::isalnum(code) == 0 && letter != '-')) letter = '_';
  }
  while (name.empty() || !taken_.insert(lower_case(name)).second)
    name += fmt::format("_{}", taken_.size());
  return name;
}

std::string FileNames::claim(const Value& tensor, std::string_view prefix) {
  std::string name = claim(std::string(prefix) + tensor.name);
  while (is_block_scaled(tensor.type.dtype) &&
         !taken_.insert(lower_case(name).append(scale_suffix)).second)
    name = claim(name);
  return name;
}

Path scale_path(const Path& values) {
  if (values == "/dev/null") return values;
  return values.parent_path() /
         values.stem().concat(scale_suffix).concat(values.extension().string());
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  make_folder(parent, parent);
  path = on_file(file_writable, parent,
                 [&] { return platform::make_unique_folder(parent / ".tosaref-"); });
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void write_into(const Path& path, Index offset, std::span<const std::byte> bytes) {
  on_file(file_writable, path, [&] { platform::write_at(path, offset, {bytes}); });
}

void write_file(const Path& path, std::span<const std::byte> contents) {
  OutputFiles files;
  files.add(path, {contents});
  files.commit();
}

void require_empty(const Path& folder) {
  static constexpr Rule folder_is_new{
      Verdict::not_run, "extract.folder",
      "a folder that is new or empty, so that nothing is overwritten"};
  if (!is_vacant(folder))
    concerning_file(folder, [] { fail(folder_is_new, "it exists, and is not an empty folder"); });
}

Path vacant_folder(const std::string& name) {
  Path folder = name;
  for (Index number = 2; !is_vacant(folder); ++number) folder = fmt::format("{}-{}", name, number);
  return folder;
}

}  // namespace tosaref
