#include "schema/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <list>
#include <system_error>

namespace tosaref {
namespace {

constexpr Rule files_distinct{Verdict::not_run, "file.distinct",
                              "a file of its own for each result"};

[[noreturn]] void refuse(const Rule& rule, const Path& path, const std::string& cause) {
  Diagnostic diagnostic = diagnose(rule, "{}", cause);
  diagnostic.file = path.string();
  throw Failure(diagnostic);
}

std::string last_error() { return std::generic_category().message(errno); }

class OpenFile {
 public:
  OpenFile(const Path& path, int flags) : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { finish(); }

  bool finish() { return number >= 0 && close(std::exchange(number, -1)) == 0; }

  int number;
};

bool write_all(OpenFile& file, std::initializer_list<std::span<const std::byte>> parts) {
  for (std::span<const std::byte> rest : parts) {
    while (!rest.empty()) {
      const ssize_t written = write(file.number, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return false;
      rest = rest.subspan(std::max<ssize_t>(written, 0));
    }
  }
  return file.finish();
}

void make_folder(const Path& folder, const Path& wanted) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) refuse(file_writable, wanted, error.message());
}

/// Empty for a device or a folder.
std::string identity_of(const Path& path) {
  // Writing makes the missing folders of a name such as new/../old.npy.
  std::error_code ignored;  // a name that cannot be followed leads to no file
  const Path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  struct stat status {};
  if (stat(real.c_str(), &status) != 0) return real;
  return S_ISREG(status.st_mode) ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

/// A second name for a file that is about to be replaced, so that it can be put back.
class Backup {
 public:
  Backup(Path target, Path name) : target_(std::move(target)), name_(std::move(name)) {
    was_absent_ = link(target_.c_str(), name_.c_str()) != 0 && errno == ENOENT;
  }
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup() { unlink(name_.c_str()); }

  void restore() const {
    std::ignore = was_absent_ ? unlink(target_.c_str()) : rename(name_.c_str(), target_.c_str());
  }

 private:
  Path target_;
  Path name_;
  bool was_absent_;
};

}  // namespace

Buffer map_file(const Path& path) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  const OpenFile file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (file.number < 0 || fstat(file.number, &status) != 0)
    refuse(file_readable, path, last_error());
  if (!S_ISREG(status.st_mode)) {
    refuse(file_readable, path, S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  }
  const Index size = status.st_size;
  if (size == 0) return {};
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
  if (data == MAP_FAILED) refuse(file_readable, path, last_error());
  const auto unmap = [size](std::byte* start) { munmap(start, size); };
  Buffer mapped{std::shared_ptr<std::byte>(static_cast<std::byte*>(data), unmap), size};
#ifdef TOSAREF_SANITIZED
  // No sanitizer sees a read past the end of a mapped file.
  if (size < 1 << 20) return Buffer::copy_of(mapped.bytes());
#endif
  return mapped;
}

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) unlink(file.temporary.c_str());
}

void OutputFiles::add(const Path& path, std::initializer_list<std::span<const std::byte>> parts) {
  namespace fs = std::filesystem;
  std::error_code ignored;  // if one of these steps fails, so does the open, with the same cause
  const fs::file_status status = fs::status(path, ignored);
  Path written = path;
  int flags = O_WRONLY;
  // Renaming onto a device such as /dev/null would replace the device.
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    const Path target = fs::exists(status) ? fs::canonical(path, ignored) : path;
    make_folder(target.parent_path(), path);
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    written = target.parent_path() /
              fmt::format(".tosaref-{}-{:x}-{}.partial", getpid(), pthread_self(), now);
    flags |= O_CREAT | O_EXCL;
    pending_.push_back({written, target});
  }
  OpenFile file(written, flags);
  if (file.number < 0 || !write_all(file, parts)) refuse(file_writable, path, last_error());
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
    if (rename(file.temporary.c_str(), file.target.c_str()) == 0) continue;
    const std::string cause = last_error();
    for (const Backup& each : backups) each.restore();
    refuse(file_writable, file.target, cause);
  }
  pending_.clear();
}

void FileSet::add(const Path& path) {
  if (std::string identity = identity_of(path); !identity.empty())
    identities_.insert(std::move(identity));
}

bool FileSet::contains(const Path& path) const { return identities_.contains(identity_of(path)); }

bool is_same_file(const Path& a, const Path& b) {
  const std::string identity = identity_of(a);
  return !identity.empty() && identity == identity_of(b);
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
  std::string pattern = parent / ".tosaref-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) refuse(file_writable, parent, last_error());
  path = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void write_into(const Path& path, Index offset, std::span<const std::byte> bytes) {
  OpenFile file(path, O_WRONLY);
  if (file.number < 0 || lseek(file.number, offset, SEEK_SET) < 0 || !write_all(file, {bytes}))
    refuse(file_writable, path, last_error());
}

void write_file(const Path& path, std::span<const std::byte> contents) {
  OutputFiles files;
  files.add(path, {contents});
  files.commit();
}

}  // namespace tosaref
