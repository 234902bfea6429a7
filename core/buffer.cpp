#include "core/buffer.h"

#include <algorithm>
#include <system_error>

#include "platform/files.h"
#include "platform/memory.h"

namespace tosaref {

Buffer Buffer::allocate(Index size) {
  Buffer buffer(platform::allocate_aligned(size, alignment), size);
#ifdef TOSAREF_SANITIZED
  std::fill_n(buffer.data(), size, std::byte{0xA5});
#endif
  return buffer;
}

Buffer Buffer::copy_of(std::span<const std::byte> bytes) {
  Buffer copy = allocate(std::ssize(bytes));
  std::copy(bytes.begin(), bytes.end(), copy.data());
  return copy;
}

Buffer Buffer::snapshot() const {
  constexpr Index least_worth_a_file = Index{8} << 20;
  try {
    if (size_ >= least_worth_a_file) return {platform::map_copy({data_, size_}).data, size_};
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): memory serves as well
  }
  Buffer copy = allocate(size_);
  for (Index first = 0; first < size_; first += least_worth_a_file) {
    const Buffer piece = slice(first, std::min(least_worth_a_file, size_ - first));
    std::ranges::copy(piece.bytes(), copy.data() + first);
    piece.release_pages();
  }
  return copy;
}

void Buffer::release_pages() const { platform::release_mapped_pages(data_, size_); }

}  // namespace tosaref
