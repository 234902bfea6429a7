#include "schema/tensor/packing.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/planes.h"
#include "quant/convert.h"

namespace tosaref {
namespace {

static_assert(std::endian::native == std::endian::little, "files are read in place");

constexpr Index int48_bytes = 6;

using Byte = std::uint8_t;

template <class T, class Read>
Buffer generate(Index count, Read read) {
  Buffer result = Buffer::allocate(count * Index{sizeof(T)});
  for (Index i : range(count)) result.as<T>()[i] = read(i);
  return result;
}

/// From a little-endian stream of bits. Eight elements fill `Width` bytes.
template <int Width>
void unpack_bits(const Byte* packed, Index count, Byte* elements) {
  const auto unpack_group = [&](Index first, Index size) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, packed + first / 8 * Width, divide_up(size * Width, 8));
    // Halves move apart until each element has a byte.
    const auto spread = [&](int room, std::uint64_t ones) {
      const int used = room / 8 * Width;
      const std::uint64_t low = ones * ((std::uint64_t{1} << used) - 1);
      bits = (bits & low) | (bits >> used & low) << room;
    };
    spread(32, 1);
    spread(16, 0x0000000100000001);
    spread(8, 0x0001000100010001);
    std::memcpy(elements + first, &bits, size);
  };
  for (Index group : range(count / 8)) unpack_group(8 * group, 8);
  if (count % 8 > 0) unpack_group(count - count % 8, count % 8);
}

void unpack_bits(int width, const Byte* packed, Index count, Byte* elements) {
  (width == 4 ? unpack_bits<4> : unpack_bits<6>)(packed, count, elements);
}

void pack_bits(int width, const Byte* elements, Index count, Byte* packed) {
  unsigned waiting = 0;
  int used = 0;
  for (Index i : range(count)) {
    waiting |= (elements[i] & ((1U << width) - 1)) << used;
    used += width;
    if (used < 8) continue;
    *packed++ = static_cast<Byte>(waiting);
    waiting >>= 8;
    used -= 8;
  }
  if (used > 0) *packed = static_cast<Byte>(waiting);
}

Index row_length(const Shape& shape) { return shape.empty() ? 1 : shape.back(); }

}  // namespace

Buffer aligned(const Buffer& bytes, Index alignment) {
  const bool is_aligned = std::bit_cast<std::uintptr_t>(bytes.data()) % alignment == 0;
  return is_aligned ? bytes : Buffer::copy_of(bytes.bytes());
}

Buffer unpack(DType dtype, const Buffer& packed) {
  const auto* bytes = packed.as<const Byte>();
  if (is_packed_in_rows(dtype))
    return unpack_rows({dtype, {8 * packed.size() / bit_width(dtype)}}, packed).data;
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

Buffer expand(DType dtype, const Buffer& values, const Buffer& scales, Range wanted) {
  // A piece at a time, so that there is never a second copy of the whole.
  constexpr Index piece = 1024 * block_size;
  const Index width = bit_width(dtype);
  const Buffer elements = Buffer::allocate((wanted.last - wanted.first) * element_size(dtype));
  for (Index first = wanted.first; first < wanted.last; first += piece) {
    const Index size = std::min(piece, wanted.last - first);
    Buffer part =
        unpack(value_type(dtype), values.slice(first * width / 8, divide_up(size * width, 8)));
    if (is_block_scaled(dtype)) {
      part = join_planes({{{value_type(dtype), {size}}, part},
                          {.data = scales.slice(first / block_size, divide_up(size, block_size))}})
                 .data;
    }
    std::copy_n(part.data(), size * element_size(dtype),
                elements.data() + (first - wanted.first) * element_size(dtype));
  }
  if (wanted.last - wanted.first >= piece)
    values.slice(wanted.first * width / 8, (wanted.last - wanted.first) * width / 8)
        .release_pages();
  return elements;
}

Buffer pack(DType dtype, const Buffer& elements) {
  if (dtype == DType::Int4 || is_packed_in_rows(dtype))
    return pack_rows({{dtype, {elements.size()}}, elements});
  if (dtype != DType::Int48) return elements;
  constexpr Index stored = sizeof(Int48);
  return generate<Byte>(elements.size() / stored * int48_bytes, [&](Index i) {
    return elements.as<const Byte>()[i / int48_bytes * stored + i % int48_bytes];
  });
}

bool is_packed_in_rows(DType dtype) { return is_floating_point(dtype) && bit_width(dtype) < 8; }

Shape packed_shape(const TensorType& type) {
  Shape shape = type.shape;
  if (!shape.empty()) shape.back() = divide_up(shape.back() * bit_width(type.dtype), 8);
  return shape;
}

Buffer pack_rows(const Tensor& tensor) {
  const Shape shape = packed_shape(tensor.type);
  const Index length = row_length(tensor.type.shape);
  Buffer packed = Buffer::allocate(shape.count());
  for (Index row : range(shape.count(0, shape.rank() - 1))) {
    pack_bits(bit_width(tensor.type.dtype), tensor.data.as<const Byte>() + row * length, length,
              packed.as<Byte>() + row * row_length(shape));
  }
  return packed;
}

Tensor unpack_rows(const TensorType& type, const Buffer& packed) {
  const Shape shape = packed_shape(type);
  const Index length = row_length(type.shape);
  Tensor tensor = Tensor::allocate(type);
  for (Index row : range(shape.count(0, shape.rank() - 1))) {
    unpack_bits(bit_width(type.dtype), packed.as<const Byte>() + row * row_length(shape), length,
                tensor.data.as<Byte>() + row * length);
  }
  return tensor;
}

}  // namespace tosaref
