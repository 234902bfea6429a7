#include "core/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace tosaref {

Buffer Buffer::allocate(Index size) {
  // In a run of a few milliseconds, faulting in 4 kB pages costs as much as the arithmetic.
  constexpr Index huge_page = Index{2} << 20;
  const Index boundary = size >= huge_page / 2 ? huge_page : alignment;
  // A small buffer has its exact size, so that a sanitizer sees the first byte past its end.
  const Index padded = boundary == huge_page ? round_up(size, huge_page) : std::max<Index>(size, 1);
  void* memory = nullptr;
  if (posix_memalign(&memory, boundary, padded) != 0) throw std::bad_alloc();
  auto* data = static_cast<std::byte*>(memory);
#ifdef MADV_HUGEPAGE
  if (boundary == huge_page) madvise(data, padded, MADV_HUGEPAGE);
#endif
#ifdef TOSAREF_SANITIZED
  std::fill_n(data, size, std::byte{0xA5});
#endif
  return {std::shared_ptr<std::byte>(data, std::free), size};
}

Buffer Buffer::copy_of(std::span<const std::byte> bytes) {
  Buffer copy = allocate(std::ssize(bytes));
  std::copy(bytes.begin(), bytes.end(), copy.data());
  return copy;
}

}  // namespace tosaref
