#include "schema/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "quant/convert.h"
#include "quant/element.h"
#include "schema/npy_header.h"
#include "schema/packing.h"

namespace tosaref {
namespace {

constexpr Rule npy_is_whole{Verdict::not_run, "npy.whole",
                            "a complete file with one array: copy or save it again"};
constexpr Rule npy_shape{Verdict::not_run, "npy.shape",
                         "the tensor's shape; a flat array, or extra axes of size 1, will also do"};
constexpr Rule npy_integer_type{
    Verdict::not_run, "npy.type",
    "integers for an integer or bool tensor. Quantise float data first, then save it as integers"};
constexpr Rule npy_float_type{Verdict::not_run, "npy.type",
                              "floats for a float tensor, or its bit patterns as an unsigned or "
                              "void type of the same width"};
constexpr Rule npy_same_type{Verdict::not_run, "npy.type", "a result in the output's own type"};
constexpr Rule npy_precise_type{Verdict::not_run, "npy.type",
                                "a reference in fp64, from a run with --precise_mode=1"};
constexpr Rule npy_integer_fits{
    Verdict::not_run, "npy.value",
    "values in the range of the tensor's type, with its zero point applied. Only where the graph "
    "itself takes the bits as unsigned, save them as uint8 or uint16"};
constexpr Rule npy_float_is_exact{
    Verdict::not_run, "npy.value",
    "values that the tensor's type holds exactly. Round them with astype() before saving"};

std::string_view descr_of(DType dtype) {
  switch (dtype) {
    case DType::Bool: return "|b1";
    case DType::Int4:
    case DType::Int8: return "|i1";
    case DType::Int16: return "<i2";
    case DType::Int32: return "<i4";
    case DType::Fp16: return "<f2";
    case DType::Fp32: return "<f4";
    case DType::Fp64: return "<f8";
    case DType::Bf16: return "<V2";
    case DType::Fp8E4M3: return "<V1";
    case DType::Fp8E5M2: return "|u1";
    default: return "<i8";
  }
}

void require_shape(const Shape& found, const Shape& wanted) {
  if (can_stand_for(found, wanted)) return;
  const Shape have = found.without_ones();
  const Shape want = wanted.without_ones();
  const bool is_reordered =
      have.size() == want.size() && std::is_permutation(have.begin(), have.end(), want.begin());
  fail(npy_shape, "the file has shape {}, and the tensor has shape {}{}", found, wanted,
       is_reordered ? ": the same axes in another order, as NCHW is to NHWC" : "");
}

/// The file's elements, little-endian and in row-major order.
Buffer in_tensor_order(const NpyHeader& header, const Buffer& data) {
  const Index size = header.item_size;
  if (!header.big_endian && !header.fortran_order) return aligned(data, size);
  Buffer ordered = Buffer::allocate(data.size());
  const Shape shape = header.shape.without_ones();
  const Shape reversed(shape.rbegin(), shape.rend());
  const Shape reversed_strides = reversed.strides();
  Shape index(shape.size());
  for (Index i : range(shape.count())) {
    Index source = i;
    if (header.fortran_order) {
      source = std::inner_product(index.rbegin(), index.rend(), reversed_strides.begin(), Index{0});
      shape.advance(index);
    }
    std::byte* element = ordered.data() + i * size;
    std::copy_n(data.data() + source * size, size, element);
    if (header.big_endian) std::reverse(element, element + size);
  }
  return ordered;
}

/// Whether the file's bytes are the tensor's, with no value to convert or check.
bool has_same_bits(const NpyHeader& header, DType dtype) {
  if (header.item_size * 8 != bit_width(dtype)) return false;
  if (header.kind == 'u') return true;
  if (!is_floating_point(dtype))
    return header.kind == 'i' || (header.kind == 'b' && dtype == DType::Bool);
  if (header.kind != 'f') return header.kind == 'V';
  // ml_dtypes calls fp8e5m2 "<f1". "<f2" is fp16, and never bf16.
  return dtype != DType::Bf16 && dtype != DType::Fp8E4M3;
}

[[noreturn]] void refuse_element(Diagnostic diagnostic, const Shape& shape, Index offset) {
  diagnostic.element = shape.index_of(offset);
  throw Failure(std::move(diagnostic));
}

template <class T>
void convert_integers(const NpyHeader& header, const Buffer& source, const Tensor& tensor) {
  const Index unused_bits = 64 - 8 * header.item_size;
  for (Index i : range(tensor.type.shape.count())) {
    std::int64_t value = 0;
    std::memcpy(&value, source.data() + i * header.item_size, header.item_size);
    if (header.kind == 'i') value = value << unused_bits >> unused_bits;
    // int48 is stored in eight bytes, so uint64 holds its bit patterns.
    const bool is_huge = header.kind == 'u' && value < 0 && sizeof(T) < 8;
    if (is_huge || !fits<T>(value)) {
      const std::string text =
          is_huge ? std::to_string(std::uint64_t(value)) : std::to_string(value);
      refuse_element(diagnose(npy_integer_fits, "{}, outside the {} to {} of {}", text, minimum<T>,
                              maximum<T>, dtype_of<T>),
                     tensor.type.shape, i);
    }
    tensor.data.as<T>()[i] = static_cast<T>(value);
  }
}

template <class T>
void convert_floats(const NpyHeader& header, const Buffer& source, const Tensor& tensor) {
  for (Index i : range(tensor.type.shape.count())) {
    const double value = header.item_size == 8   ? source.as<double>()[i]
                         : header.item_size == 4 ? source.as<Fp32>()[i]
                                                 : value_of(source.as<Fp16>()[i]);
    const T rounded = round_to<T>(value);
    if (value_of(rounded) != value && !is_nan(value)) {
      refuse_element(
          diagnose(npy_float_is_exact, "{} of type {}, which {} would round to {}", value,
                   quote(header.descr), dtype_of<T>, static_cast<double>(value_of(rounded))),
          tensor.type.shape, i);
    }
    tensor.data.as<T>()[i] = rounded;
  }
}

void require_type(const NpyHeader& header, DType dtype, FloatWidth width) {
  const bool is_float = is_floating_point(dtype);
  if (is_float && width == FloatWidth::same && !has_same_bits(header, dtype)) {
    fail(dtype == DType::Fp64 ? npy_precise_type : npy_same_type,
         "the file has elements of type {}, in place of {}", quote(header.descr), dtype);
  }
  const bool is_convertible = is_float ? header.kind == 'f' && header.item_size > 1
                                       : header.kind == 'i' || header.kind == 'u';
  if (!is_convertible && !has_same_bits(header, dtype)) {
    fail(is_float ? npy_float_type : npy_integer_type,
         "the file has elements of type {}, and the tensor has {}", quote(header.descr), dtype);
  }
}

void require_whole(const NpyHeader& header, const Buffer& contents) {
  const Index size = header.shape.count() * header.item_size;
  if (const Index present = contents.size() - header.data_offset; present != size) {
    fail(npy_is_whole, "{} bytes of data where the header promises {}", present, size);
  }
}

Tensor convert(const NpyHeader& header, const Buffer& data, const TensorType& wanted) {
  const Buffer source = in_tensor_order(header, data);
  if (has_same_bits(header, wanted.dtype)) return {wanted, unpack(wanted.dtype, source)};

  // int4 and int48 as we write them need only their range checked.
  const Index count = wanted.shape.count();
  if (header.kind == 'i' && header.item_size == element_size(wanted.dtype) &&
      first_out_of_range(source.data(), wanted.dtype, count) == count) {
    return {wanted, source};
  }
  Tensor tensor = Tensor::allocate(wanted);
  with_element_type(wanted.dtype, [&]<class T>() {
    if constexpr (is_float<T>) {
      convert_floats<T>(header, source, tensor);
    } else {
      convert_integers<T>(header, source, tensor);
    }
  });
  return tensor;
}

}  // namespace

Tensor parse_npy(const Buffer& contents, const TensorType& wanted, FloatWidth width) {
  const NpyHeader header = parse_npy_header(as_text(contents));
  require_type(header, wanted.dtype, width);
  require_shape(header.shape, wanted.shape);
  require_whole(header, contents);
  return convert(header, contents.slice(header.data_offset, contents.size() - header.data_offset),
                 wanted);
}

bool can_stand_for(const Shape& found, const Shape& wanted) {
  return (found.rank() == 1 && found[0] == wanted.count()) ||
         found.without_ones() == wanted.without_ones();
}

bool is_in_fortran_order(const Buffer& contents) {
  return parse_npy_header(as_text(contents)).fortran_order;
}

Tensor parse_npy_sample(const Buffer& contents, Index sample, const TensorType& wanted) {
  NpyHeader header = parse_npy_header(as_text(contents));
  require_type(header, wanted.dtype, FloatWidth::any_if_exact);
  require_whole(header, contents);
  header.shape = wanted.shape;
  const Index size = wanted.shape.count() * header.item_size;
  return convert(header, contents.slice(header.data_offset + sample * size, size), wanted);
}

NpyArrayWriter::NpyArrayWriter(Path path, const TensorType& sample, Index count)
    : path_(std::move(path)) {
  Shape shape = sample.shape;
  shape.insert(shape.begin(), count);
  const std::string header = make_npy_header(descr_of(sample.dtype), shape);
  data_offset_ = std::ssize(header);
  write_file(path_, as_bytes(header));
}

void NpyArrayWriter::write(Index sample, const Tensor& tensor) const {
  const Index size = tensor.type.size_in_bytes();
  write_into(path_, data_offset_ + sample * size, tensor.data.bytes().first(size));
}

Tensor read_npy(const Path& path, const TensorType& wanted, FloatWidth width) {
  return concerning_file(path.string(), [&] { return parse_npy(map_file(path), wanted, width); });
}

Shape read_npy_shape(const Path& path) {
  return concerning_file(path.string(), [&] {
    const Shape shape = parse_npy_header(as_text(map_file(path))).shape;
    if (shape.checked_count().value_or(INT64_MAX) > INT64_MAX / 8)
      fail(npy_is_whole, "shape {}", shape);
    return shape;
  });
}

void add_npy(OutputFiles& files, const Path& path, const Tensor& tensor) {
  const std::string header = make_npy_header(descr_of(tensor.type.dtype), tensor.type.shape);
  files.add(path, {as_bytes(header), tensor.data.bytes().first(tensor.type.size_in_bytes())});
}

}  // namespace tosaref
