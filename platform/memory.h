#pragma once

#include <cstddef>
#include <memory>

namespace tosaref::platform {

/// Uninitialised, and at a multiple of `alignment`. Throws std::bad_alloc.
std::shared_ptr<std::byte> allocate_aligned(std::size_t size, std::size_t alignment);

}  // namespace tosaref::platform
