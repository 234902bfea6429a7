#include "schema/packing.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "quant/convert.h"

namespace tosaref {
namespace {

static_assert(std::endian::native == std::endian::little, "files are read in place");

constexpr Index int48_bytes = 6;

template <class T, class Read>
Buffer generate(Index count, Read read) {
  Buffer result = Buffer::allocate(count * Index{sizeof(T)});
  for (Index i : range(count)) result.as<T>()[i] = read(i);
  return result;
}

}  // namespace

Buffer aligned(const Buffer& bytes, Index alignment) {
  const bool is_aligned = std::bit_cast<std::uintptr_t>(bytes.data()) % alignment == 0;
  return is_aligned ? bytes : Buffer::copy_of(bytes.bytes());
}

Buffer unpack(DType dtype, const Buffer& packed) {
  const auto* bytes = packed.as<const std::uint8_t>();
  switch (dtype) {
    case DType::Bool:
      if (std::all_of(bytes, bytes + packed.size(), [](auto byte) { return byte <= 1; })) break;
      return generate<Bool>(packed.size(), [&](Index i) { return bytes[i] != 0; });
    case DType::Int4:
      return generate<Int4>(2 * packed.size(), [&](Index i) {
        return truncate_to<Int4>(bytes[i / 2] >> (i % 2 * 4));
      });
    case DType::Int48:
      return generate<Int48>(packed.size() / int48_bytes, [&](Index i) {
        std::int64_t low_bytes = 0;
        std::memcpy(&low_bytes, bytes + i * int48_bytes, int48_bytes);
        return truncate_to<Int48>(low_bytes);
      });
    default: break;
  }
  return aligned(packed, element_size(dtype));
}

Buffer pack(DType dtype, const Buffer& elements) {
  const auto* bytes = elements.as<const std::uint8_t>();
  const Index size = elements.size();
  if (dtype == DType::Int4) {
    const auto nibble = [&](Index i) { return i < size ? bytes[i] & 0xF : 0; };
    return generate<std::uint8_t>(divide_up(size, 2), [&](Index i) {
      return static_cast<std::uint8_t>(nibble(2 * i) | nibble(2 * i + 1) << 4);
    });
  }
  if (dtype == DType::Int48) {
    constexpr Index stored = sizeof(Int48);
    return generate<std::uint8_t>(size / stored * int48_bytes, [&](Index i) {
      return bytes[i / int48_bytes * stored + i % int48_bytes];
    });
  }
  return elements;
}

}  // namespace tosaref
