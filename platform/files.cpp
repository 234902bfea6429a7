#include "platform/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "platform/system_call.h"

namespace tosaref::platform {
namespace {

class OpenFile {
 public:
  explicit OpenFile(int number) : number(number) { require_success(number >= 0, "open"); }
  OpenFile(const Path& path, int flags) : OpenFile(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (number >= 0) close(number);
  }

  void write_all(std::span<const std::byte> rest) const {
    while (!rest.empty()) {
      const ssize_t written = write(number, rest.data(), rest.size());
      require_success(written >= 0 || errno == EINTR, "write");
      rest = rest.subspan(std::max<ssize_t>(written, 0));
    }
  }

  /// A network file system may report a full disk only when the file is closed.
  void write_and_close(Parts parts) {
    for (const std::span<const std::byte> part : parts) write_all(part);
    require_success(close(std::exchange(number, -1)) == 0, "close");
  }

  int number;
};

struct Unmap {
  void operator()(std::byte* start) const { munmap(start, size); }
  std::int64_t size;
};

Mapping map(const OpenFile& file, std::int64_t size) {
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0);
  require_success(data != MAP_FAILED, "mmap");
  return {{static_cast<std::byte*>(data), Unmap{size}}, size};
}

}  // namespace

std::optional<Mapping> map_ordinary_file(const Path& path) {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  const OpenFile file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  require_success(fstat(file.number, &status) == 0, "fstat");
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const std::int64_t size = status.st_size;
  if (size == 0) return Mapping{};
  return map(file, size);
}

Mapping map_copy(const Mapping& original) {
  // Past `ulimit -f`, a write would end the process that has loaded our library.
  rlimit most{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &most);
  if (static_cast<rlim_t>(original.size) > most.rlim_cur)
    throw std::system_error(std::make_error_code(std::errc::file_too_large));
  std::string name = std::filesystem::temp_directory_path() / "tosaref-XXXXXX";
  const OpenFile file(mkostemp(name.data(), O_CLOEXEC));
  unlink(name.c_str());
  constexpr std::int64_t piece = 8 << 20;
  for (std::int64_t first = 0; first < original.size; first += piece) {
    const std::int64_t size = std::min(piece, original.size - first);
    std::byte* start = original.data.get() + first;
    file.write_all({start, start + size});
    release_mapped_pages({original.data, start}, size);
  }
  return map(file, original.size);
}

void release_mapped_pages(const std::shared_ptr<std::byte>& start, std::int64_t size) {
  if (std::get_deleter<Unmap>(start) == nullptr) return;
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const auto before =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(start.get()) % page);
  madvise(start.get() - before, before + size, MADV_DONTNEED);
}

void write_new_file(const Path& path, Parts parts) {
  OpenFile(path, O_WRONLY | O_CREAT | O_EXCL).write_and_close(parts);
}

void write_at(const Path& path, std::int64_t offset, Parts parts) {
  OpenFile file(path, O_WRONLY);
  // A pipe cannot seek, not even to 0.
  require_success(offset == 0 || lseek(file.number, offset, SEEK_SET) >= 0, "lseek");
  file.write_and_close(parts);
}

std::string file_identity(const Path& path) {
  // Writing makes the missing folders of a name such as new/../old.npy.
  std::error_code ignored;  // a name that cannot be followed leads to no file
  const Path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  struct stat status {};
  if (stat(real.c_str(), &status) != 0) return real;
  if (!S_ISREG(status.st_mode)) return "";
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

std::string unique_tag() {
  static std::atomic<std::uint64_t> count = 0;
  // The time tells apart the processes of two hosts that share a folder.
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return std::to_string(getpid()) + "-" + std::to_string(count++) + "-" + std::to_string(now);
}

Path make_unique_folder(const Path& prefix) {
  std::string pattern = prefix.string() + "XXXXXX";
  require_success(mkdtemp(pattern.data()) != nullptr, "mkdtemp");
  return pattern;
}

FileLock::FileLock(const Path& path)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  require_success(file_ >= 0, "open");
  // This kind of lock works over NFS, and no child inherits it.
  is_held_ = lockf(file_, F_TLOCK, 0) == 0 || (errno != EAGAIN && errno != EACCES);
}

FileLock::~FileLock() { close(file_); }

bool matches_wildcards(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace tosaref::platform
