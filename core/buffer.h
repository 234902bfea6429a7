#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "core/shape.h"

namespace tosaref {

/// Bytes that copies of the Buffer share: an allocation, a mapped file, or a part of either.
class Buffer {
 public:
  /// Every allocation starts on a cache line, which is also the widest vector.
  static constexpr Index alignment = 64;

  Buffer() = default;
  Buffer(std::shared_ptr<std::byte> data, Index size) : data_(std::move(data)), size_(size) {}

  /// The bytes are not initialised. Throws std::bad_alloc.
  static Buffer allocate(Index size);
  static Buffer copy_of(std::span<const std::byte> bytes);

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), data() + size_}; }

  /// A part that keeps the whole alive.
  [[nodiscard]] Buffer slice(Index offset, Index size) const {
    return {std::shared_ptr<std::byte>(data_, data() + offset), size};
  }

  /// If the bytes are a mapped file's, the system may take their memory back. They stay readable.
  void release_pages() const;

  /// The same bytes, safe from changes to a mapped file. Many go to a temporary file if there is
  /// room for one, so that their pages can be released too.
  [[nodiscard]] Buffer snapshot() const;

  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  std::shared_ptr<std::byte> data_;
  Index size_ = 0;
};

}  // namespace tosaref
