#include "core/buffer.h"

#include <algorithm>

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

}  // namespace tosaref
