#include "mlir/constant_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/planes.h"
#include "core/text.h"
#include "mlir/spelling.h"
#include "quant/element.h"

namespace tosaref::mlir {
namespace {

void append_hex(std::string& text, const Tensor& tensor, Index count) {
  const Index size = element_size(tensor.type.dtype);
  const Index stored = divide_up(bit_width(tensor.type.dtype), 8);
  const unsigned mask = tensor.type.dtype == DType::Int4 ? 0xF : 0xFF;
  text += "\"0x";
  std::size_t end = text.size();
  text.resize(end + 2 * count * stored);
  for (Index i : range(count)) {
    for (Index part : range(stored)) {
      const unsigned byte = tensor.data.as<std::uint8_t>()[i * size + part] & mask;
      for (const unsigned digit : {byte >> 4, byte & 0xF}) text[end++] = "0123456789ABCDEF"[digit];
    }
  }
  text += '"';
}

void append_lists(std::string& text, const Tensor& tensor) {
  const Shape& shape = tensor.type.shape;
  Shape index(shape.size());
  Index offset = 0;
  text.append(shape.size(), '[');
  for (bool has_more = true; has_more;) {
    text += literal_text(tensor.data.data(), tensor.type.dtype, offset++);
    has_more = shape.advance(index);
    const auto ended = static_cast<std::size_t>(
        std::find_if(index.rbegin(), index.rend(), [](Index i) { return i != 0; }) -
        index.rbegin());
    text.append(ended, ']');
    if (has_more) text.append(", ").append(ended, '[');
  }
}

void append_elements(std::string& text, const Tensor& tensor, Index present, bool has_scales) {
  constexpr Index longest_list = 32;
  const DType dtype = tensor.type.dtype;
  const Index count = tensor.type.shape.checked_count().value_or(INT64_MAX);
  if (count == 0) return;
  if (present < count) return append_hex(text, tensor, 0);
  const std::byte* data = tensor.data.data();
  const bool is_splat =
      std::equal(data + element_size(dtype), data + tensor.type.size_in_bytes(), data);
  // LLVM has no literal for an mxint8 or in a block, and its releases disagree on a hexadecimal i1.
  const bool is_hex =
      dtype == DType::MxInt8 || has_scales ||
      (!is_splat && count > longest_list && dtype != DType::Bool && dtype != DType::Size);
  if (is_hex) return append_hex(text, tensor, count);
  if (!is_splat) return append_lists(text, tensor);
  text += literal_text(data, dtype, 0);
}

}  // namespace

std::string literal_text(const std::byte* data, DType dtype, Index offset) {
  if (dtype == DType::Bool) return integer_at(data, dtype, offset) != 0 ? "true" : "false";
  std::string text = decimal_text(data, dtype, offset);
  if (!is_floating_point(dtype)) return text;

  // LLVM 22 rounds a decimal twice, by way of fp64.
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  alignas(double) std::array<std::byte, sizeof(double)> again{};
  store_number(again.data(), dtype, 0, number);
  const std::uint64_t bits = bits_at(data, dtype, offset);
  if (!std::isfinite(number) || bits_at(again.data(), dtype, 0) != bits)
    return fmt::format("0x{:0{}X}", bits, 2 * element_size(dtype));
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

void append_constant(std::string& text, const Value& value, Index most_shown) {
  Tensor tensor{value.type, value.elements()};
  Index present = value.elements_present();
  const Index count = value.type.shape.checked_count().value_or(INT64_MAX);
  if (count > most_shown && count <= present && value.type.dtype != DType::Size) {
    text += "dense_resource<__elided__> : " + tensor_type_text(value.type);
    return;
  }
  std::string scales;
  if (is_block_scaled(value.type.dtype) && (present < count || count % block_size != 0))
    present = 0;
  if (is_block_scaled(value.type.dtype) && present > 0) {
    const Planes planes = split_planes({{value.type.dtype, {count}}, tensor.data});
    tensor = {value_plane(value.type), planes.values.data};
    for (Index i : range(count / block_size))
      scales += (i == 0 ? "" : ", ") + literal_text(planes.scales.data.data(), DType::Fp8UE8M0, i);
  }
  text += "dense<";
  append_elements(text, tensor, present, !scales.empty());
  text += "> : " + tensor_type_text(value.type, scales);
}

}  // namespace tosaref::mlir
