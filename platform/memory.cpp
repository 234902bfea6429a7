#include "platform/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace tosaref::platform {

std::shared_ptr<std::byte> allocate_aligned(std::size_t size, std::size_t alignment) {
  // In a run of a few milliseconds, faulting in 4 kB pages costs as much as the arithmetic.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = size >= huge_page / 2;
  // A small block has its exact size, so that a sanitizer sees the first byte past its end.
  const std::size_t padded =
      is_large ? (size + huge_page - 1) / huge_page * huge_page : std::max<std::size_t>(size, 1);
  void* memory = nullptr;
  if (padded < size || posix_memalign(&memory, is_large ? huge_page : alignment, padded) != 0)
    throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (is_large) madvise(memory, padded, MADV_HUGEPAGE);
#endif
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace tosaref::platform
