#include "mlir/constant_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "core/planes.h"
#include "quant/element.h"

namespace tosaref::mlir {
namespace {

template <class Number, class... Format>
bool parses_whole(std::string_view text, Number& number, Format... format) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, format...);
  return error == std::errc() && end == text.data() + text.size();
}

int literal_width(DType dtype) { return dtype == DType::Bool ? 1 : bit_width(dtype); }

/// Memory holds a narrow integer with its sign, and a narrow float with zeros above it.
void store_bits(std::uint64_t bits, DType dtype, std::byte* element) {
  const int unused = 64 - literal_width(dtype);
  bits <<= unused;
  bits = is_floating_point(dtype) || dtype == DType::Bool
             ? bits >> unused
             : static_cast<std::uint64_t>(static_cast<std::int64_t>(bits) >> unused);
  std::memcpy(element, &bits, element_size(dtype));
}

/// As LLVM rounds: the NaN for an overflow keeps its sign, and a scale of 0 is the smallest one.
void store_float(double number, DType dtype, std::byte* element) {
  if (dtype == DType::Fp8UE8M0 && number == 0) return store_bits(0, dtype, element);
  store_number(element, dtype, 0, number);
  if (dtype == DType::Fp8E4M3 && number < 0) *element |= std::byte{0x80};
}

/// Gives all elements the value of the first.
void splat(const Tensor& tensor) {
  const Index size = tensor.data.size();
  for (Index done = element_size(tensor.type.dtype); done < size; done *= 2)
    std::copy_n(tensor.data.data(), std::min(done, size - done), tensor.data.data() + done);
}

Buffer bytes_of_hex(const Source& source, const Position& at, std::string_view digits) {
  static constexpr std::uint8_t no_digit = 0xFF;
  static constexpr auto values = [] {
    std::array<std::uint8_t, 256> table{};
    table.fill(no_digit);
    for (std::uint8_t value = 0; value < 16; ++value)
      table["0123456789abcdef"[value]] = table["0123456789ABCDEF"[value]] = value;
    return table;
  }();
  const Index count = std::ssize(digits) / 2;
  Buffer bytes = Buffer::allocate(count);
  const auto* from = reinterpret_cast<const std::uint8_t*>(digits.data());
  auto* to = bytes.as<std::uint8_t>();
  unsigned seen = 0;
  for (Index i : range(count)) {
    const unsigned high = values[from[2 * i]];
    const unsigned low = values[from[2 * i + 1]];
    seen |= high | low;
    to[i] = static_cast<std::uint8_t>(high << 4 | low);
  }
  if (seen == no_digit || digits.size() % 2 != 0)
    source.fail_at(at, syntax_valid, "a string that is not pairs of hexadecimal digits");
  return bytes;
}

/// MLIR gives each element whole bytes. LLVM 22 has a bit for each i1, which the length shows.
Tensor from_hex(const Source& source, const Position& at, std::string_view digits,
                const TensorType& type) {
  const Buffer bytes = bytes_of_hex(source, at, digits);
  const Index count = type.shape.count();
  const Index stored = divide_up(bit_width(type.dtype), 8);
  const bool has_bits = type.dtype == DType::Bool && bytes.size() == divide_up(count, 8);
  const bool is_splat = !has_bits && bytes.size() == stored && count > 0;
  if (!has_bits && !is_splat && bytes.size() != count * stored)
    source.fail_at(at, well_formed, "{} for {}, which takes {}", counted(bytes.size(), "byte"),
                   type, count * stored);
  if (!is_splat && literal_width(type.dtype) == 8 * element_size(type.dtype)) return {type, bytes};

  const Tensor tensor = !has_bits && bytes.size() == type.size_in_bytes() ? Tensor{type, bytes}
                                                                          : Tensor::allocate(type);
  for (Index i : range(is_splat ? 1 : count)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + (has_bits ? i / 8 : i * stored), stored);
    if (type.dtype == DType::Bool)
      bits = has_bits ? bits >> i % 8 : std::min<std::uint64_t>(bits, 1);
    store_bits(bits, type.dtype, tensor.data.data() + i * element_size(type.dtype));
  }
  if (is_splat) splat(tensor);
  return tensor;
}

void read_element(Scanner& in, const Tensor& tensor, Index offset) {
  const Position start = in.here();
  // LLVM has no numbers of mxint8, and prints each element as a string.
  const bool is_quoted = tensor.type.dtype == DType::MxInt8 && in.peek() == '"';
  const std::string_view literal = is_quoted                ? in.string()
                                   : in.next_word().empty() ? in.number()
                                                            : in.word();
  store_literal(in.source(), start, literal, tensor.type.dtype,
                tensor.data.data() + offset * element_size(tensor.type.dtype));
  if (in.accept(":")) in.word();
}

/// Lists within lists, one level for each axis.
void read_lists(Scanner& in, const Tensor& tensor, Index axis, Index& offset) {
  const Shape& shape = tensor.type.shape;
  const Position start = in.here();
  const auto refuse = [&] {
    in.source().fail_at(start, well_formed, "a list that does not have the shape {}", shape);
  };
  if (in.accept("[") != (axis < shape.rank())) refuse();
  if (axis == shape.rank()) return read_element(in, tensor, offset++);
  if (axis == deepest_nesting) in.source().fail_at(start, nesting_bounded, "one level more");
  Index length = 0;
  in.list_until("]", [&] {
    if (length++ == shape[axis]) refuse();
    read_lists(in, tensor, axis + 1, offset);
  });
  if (length != shape[axis]) refuse();
}

Tensor read_dense(Scanner in, const TensorType& type) {
  const Position start = in.here();
  Tensor tensor;
  if (in.peek() == '"') {
    const std::string_view text = in.string();
    if (!text.starts_with("0x"))
      in.source().fail_at(start, syntax_valid, "a string that does not start with 0x");
    tensor = from_hex(in.source(), start, text.substr(2), type);
  } else if (Index offset = 0; in.peek() == '[') {
    read_lists(in, tensor = Tensor::allocate(type), 0, offset);
  } else if (type.shape.count() > 0) {
    read_element(in, tensor = Tensor::allocate(type), 0);
    splat(tensor);
  } else {
    return {type};
  }
  in.expect(">");
  return tensor;
}

}  // namespace

void store_literal(const Source& source, const Position& at, std::string_view literal, DType dtype,
                   std::byte* element) {
  if (dtype == DType::Bool && (literal == "true" || literal == "false"))
    return store_bits(literal == "true" ? 1 : 0, dtype, element);
  const bool is_negative = literal.starts_with('-');
  const std::string_view digits = literal.substr(is_negative ? 1 : 0);
  const bool is_hex = digits.starts_with("0x");
  // A float in hexadecimal is its bits, and so is any mxint8.
  const bool is_float = is_floating_point(dtype) && dtype != DType::MxInt8;
  if (double number = 0; is_float && !is_hex && parses_whole(literal, number))
    return store_float(number, dtype, element);

  // A signless integer may be written as signed or as unsigned.
  const int width = literal_width(dtype);
  const std::uint64_t most =
      is_negative ? std::uint64_t{1} << (width - 1) : ~std::uint64_t{0} >> (64 - width);
  std::uint64_t magnitude = 0;
  if (!parses_whole(digits.substr(is_hex ? 2 : 0), magnitude, is_hex ? 16 : 10) ||
      magnitude > most || (is_float && is_negative))
    source.fail_at(at, well_formed, "{}, which is no {}", quote(literal), dtype);
  store_bits(is_negative ? -magnitude : magnitude, dtype, element);
}

const Tensor& ConstantReader::read(const Attribute& attribute) {
  if (const auto found = known_.find(&attribute); found != known_.end()) return found->second;
  const Source& source = parser_.source;
  if (attribute.kind != Attribute::dense && attribute.kind != Attribute::resource)
    source.fail_at(attribute.at, type_is_tosa,
                   "a constant that is neither dense<...> nor dense_resource<...>");
  const Type& declared = *attribute.of_type;
  if (declared.kind != Type::tensor || declared.dtype == DType::Unknown || declared.is_unranked ||
      std::ranges::count(declared.sizes, -1) > 0)
    source.fail_at(attribute.at, type_is_tosa, "a constant of {}", quote(declared.text));
  const TensorType type{declared.dtype, declared.sizes};
  charge(attribute, type);

  const TensorType plain{value_type(type.dtype), type.shape};
  Tensor tensor = attribute.kind == Attribute::dense
                      ? read_dense(Scanner(source, attribute.at), plain)
                      : read_resource(attribute, plain);
  if (is_block_scaled(type.dtype)) tensor = join_planes({tensor, read_scales(attribute, type)});
  return known_[&attribute] = std::move(tensor);
}

/// Counts a constant against the limits before it is allocated: a short splat can be huge.
void ConstantReader::charge(const Attribute& attribute, const TensorType& type) {
  Shape factors = type.shape;
  factors.push_back(element_size(type.dtype));
  const Index size = factors.checked_count().value_or(INT64_MAX);
  if (size > limits_.tensor_bytes || size > limits_.memory_bytes - bytes_)
    parser_.source.fail_at(attribute.at, constants_within_limit, "a constant of {}", type);
  bytes_ += size;
}

Tensor ConstantReader::read_resource(const Attribute& attribute, const TensorType& type) const {
  const Source& source = parser_.source;
  const auto found = parser_.resources.find(unescaped(attribute.text));
  if (found == parser_.resources.end())
    source.fail_at(attribute.at, weights_present, "the resource {}, whose data has been elided",
                   quote(attribute.text));
  // The first four bytes are the alignment.
  constexpr std::size_t prefix = 2 + 8;
  const Attribute& blob = *found->second;
  if (!blob.text.starts_with("0x") || blob.text.size() < prefix)
    source.fail_at(blob.at, syntax_valid, "a resource without its alignment");
  return from_hex(source, blob.at, blob.text.substr(prefix), type);
}

Tensor ConstantReader::read_scales(const Attribute& attribute, const TensorType& type) const {
  const Source& source = parser_.source;
  if (!attribute.of_type->scales || type.shape.empty() || type.shape.back() % block_size != 0)
    source.fail_at(attribute.at, well_formed,
                   "a block-scaled constant without its scales, or without whole blocks");
  Tensor scales = Tensor::allocate(scale_plane(type));
  Scanner in(source, *attribute.of_type->scales);
  const auto refuse = [&] {
    source.fail_at(attribute.at, well_formed, "another number of scales than {}",
                   scales.data.size());
  };
  Index count = 0;
  in.expect("{");
  in.list_until("}", [&] {
    if (count == scales.data.size()) refuse();
    read_element(in, scales, count++);
  });
  if (count != scales.data.size()) refuse();
  return scales;
}

}  // namespace tosaref::mlir
