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
  const Index padded = round_up(std::max<Index>(size, 1), boundary);
  auto* data = static_cast<std::byte*>(std::aligned_alloc(boundary, padded));
  if (data == nullptr) throw std::bad_alloc();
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
