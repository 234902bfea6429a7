#include "schema/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/planes.h"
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
constexpr Rule npy_packed_shape{Verdict::not_run, "npy.shape",
                                "packed bytes in a uint8 file. With one element to a byte, save "
                                "the array with its ml_dtypes type"};
constexpr Rule npy_bits_fit{Verdict::not_run, "npy.value",
                            "each element in the low bits of its byte, as ml_dtypes has it"};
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
    case DType::Fp8E4M3:
    case DType::Fp8UE8M0: return "<V1";
    default: return is_floating_point(dtype) ? "|u1" : "<i8";
  }
}

/// The type as a file stores it.
std::string header_for(const TensorType& type) {
  return make_npy_header(descr_of(type.dtype),
                         is_packed_in_rows(type.dtype) ? packed_shape(type) : type.shape);
}

Buffer bytes_of(const Tensor& tensor) {
  return is_packed_in_rows(tensor.type.dtype) ? pack_rows(tensor)
                                              : tensor.data.slice(0, tensor.type.size_in_bytes());
}

/// Arm's tools pack fp4 and fp6 into uint8. ml_dtypes gives each a byte of a void type.
bool is_packed(const NpyHeader& header, DType dtype) {
  return is_packed_in_rows(dtype) && header.kind == 'u' && header.item_size == 1;
}

Shape stored_shape(const NpyHeader& header, const TensorType& type) {
  return is_packed(header, type.dtype) ? packed_shape(type) : type.shape;
}

void require_shape(const NpyHeader& header, const TensorType& type) {
  const Shape& found = header.shape;
  const Shape& wanted = type.shape;
  if (can_stand_for(found, stored_shape(header, type))) return;
  if (is_packed(header, type.dtype)) {
    fail(npy_packed_shape, "the file has shape {}, and {} packs into {}", found, type,
         packed_shape(type));
  }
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
  if (is_packed_in_rows(dtype))
    return header.item_size == 1 && (header.kind == 'u' || header.kind == 'V');
  if (header.item_size * 8 != bit_width(dtype)) return false;
  if (dtype == DType::MxInt8 && header.kind == 'i') return true;
  if (header.kind == 'u') return true;
  if (!is_floating_point(dtype))
    return header.kind == 'i' || (header.kind == 'b' && dtype == DType::Bool);
  if (header.kind != 'f') return header.kind == 'V';
  // ml_dtypes calls fp8e5m2 "<f1". "<f2" is fp16, and never bf16.
  return header.item_size == 1 ? dtype == DType::Fp8E5M2 : dtype != DType::Bf16;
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
    if (is_nan(value) ? !is_nan(rounded) : value_of(rounded) != value) {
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

TensorType stacked(TensorType sample, Index count) {
  // Packed samples must not share a byte.
  if (sample.shape.empty() && is_packed_in_rows(sample.dtype)) sample.shape = {1};
  sample.shape.insert(sample.shape.begin(), count);
  return sample;
}

Tensor convert(const NpyHeader& header, const Buffer& data, const TensorType& wanted) {
  const Buffer source = in_tensor_order(header, data);
  if (is_packed(header, wanted.dtype)) return unpack_rows(wanted, source);
  const bool is_stored_alike = header.item_size == element_size(wanted.dtype);
  if (is_packed_in_rows(wanted.dtype) && is_stored_alike) {
    if (auto fault = find_illegal_element(npy_bits_fit, source.data(), wanted))
      throw Failure(*std::move(fault));
    return {wanted, source};
  }
  if (has_same_bits(header, wanted.dtype)) return {wanted, unpack(wanted.dtype, source)};
  // int4 and int48 as we write them need only their range checked.
  if (header.kind == 'i' && is_stored_alike &&
      !find_illegal_element(npy_integer_fits, source.data(), wanted))
    return {wanted, source};
  Tensor tensor = Tensor::allocate(wanted);
  with_element_type(wanted.dtype, [&]<class T>() {
    if constexpr (is_float<T> && !has_scale<T>) {
      convert_floats<T>(header, source, tensor);
    } else if constexpr (!is_float<T>) {
      convert_integers<T>(header, source, tensor);
    }
  });
  return tensor;
}

}  // namespace

Tensor parse_npy(const Buffer& contents, const TensorType& wanted, FloatWidth width) {
  const NpyHeader header = parse_npy_header(as_text(contents));
  require_type(header, wanted.dtype, width);
  require_shape(header, wanted);
  require_whole(header, contents);
  return convert(header, contents.slice(header.data_offset, contents.size() - header.data_offset),
                 wanted);
}

bool can_stand_for(const Shape& found, const Shape& wanted) {
  return (found.rank() == 1 && found[0] == wanted.count()) ||
         found.without_ones() == wanted.without_ones();
}

Tensor read_planes(const Path& path, const TensorType& type,
                   const std::function<Tensor(const Path&, const TensorType&)>& read) {
  try {
    return join_planes({read(path, value_plane(type)), read(scale_path(path), scale_plane(type))});
  } catch (Failure& failure) {
    failure.diagnostics.front().expected += fmt::format(
        ". For {}, {} has the values before scaling, and {} one scale for each 32", type,
        quote(path.filename().string()), quote(scale_path(path).filename().string()));
    throw;
  }
}

Tensor read_npy(const Path& path, const TensorType& wanted, FloatWidth width) {
  if (is_block_scaled(wanted.dtype)) {
    return read_planes(path, wanted, [&](const Path& file, const TensorType& plane) {
      return read_npy(file, plane, width);
    });
  }
  return concerning_file(path.string(), [&] { return parse_npy(map_file(path), wanted, width); });
}

Shape read_npy_shape(const Path& path, DType dtype) {
  return concerning_file(path.string(), [&] {
    const NpyHeader header = parse_npy_header(as_text(map_file(path)));
    Shape shape = header.shape;
    if (shape.checked_count().value_or(INT64_MAX) > INT64_MAX / 16 ||
        std::ranges::any_of(shape, [](Index size) { return size > INT64_MAX / 16; }))
      fail(npy_is_whole, "shape {}", shape);
    if (is_packed(header, value_type(dtype)) && !shape.empty())
      shape.back() = 8 * shape.back() / bit_width(dtype);
    return shape;
  });
}

void add_npy(OutputFiles& files, const Path& path, const Tensor& tensor) {
  if (is_block_scaled(tensor.type.dtype)) {
    const auto [values, scales] = split_planes(tensor);
    add_npy(files, path, values);
    return add_npy(files, scale_path(path), scales);
  }
  files.add(path, {as_bytes(header_for(tensor.type)), bytes_of(tensor).bytes()});
}

NpyArrayReader::NpyArrayReader(const Path& path, const TensorType& sample, Index count)
    : path_(path), type_(sample) {
  if (is_block_scaled(sample.dtype)) {
    planes_ = {{path, value_plane(sample), count}, {scale_path(path), scale_plane(sample), count}};
    return;
  }
  concerning_file(path, [&] {
    contents_ = map_file(path);
    const NpyHeader header = parse_npy_header(as_text(contents_));
    require_type(header, sample.dtype, FloatWidth::any_if_exact);
    const TensorType flat{sample.dtype, {count, sample.shape.count()}};
    const TensorType all = header.shape == flat.shape && !is_packed(header, sample.dtype)
                               ? flat
                               : stacked(sample, count);
    require_shape(header, all);
    require_whole(header, contents_);
    if (header.fortran_order) whole_ = parse_npy(contents_, all);
  });
}

Tensor NpyArrayReader::read(Index sample) const {
  if (!planes_.empty()) return join_planes({planes_[0].read(sample), planes_[1].read(sample)});
  if (const Index size = type_.size_in_bytes(); !whole_.data.empty())
    return {type_, whole_.data.slice(sample * size, size)};
  return concerning_file(path_, [&] {
    NpyHeader header = parse_npy_header(as_text(contents_));
    header.shape = stored_shape(header, type_);
    const Index size = header.shape.count() * header.item_size;
    return convert(header, contents_.slice(header.data_offset + sample * size, size), type_);
  });
}

NpyArrayWriter::NpyArrayWriter(Path path, const TensorType& sample, Index count)
    : path_(std::move(path)) {
  if (is_block_scaled(sample.dtype)) {
    planes_ = {{path_, value_plane(sample), count},
               {scale_path(path_), scale_plane(sample), count}};
    return;
  }
  const std::string header = header_for(stacked(sample, count));
  data_offset_ = std::ssize(header);
  write_file(path_, as_bytes(header));
}

void NpyArrayWriter::write(Index sample, const Tensor& tensor) const {
  if (!planes_.empty()) {
    const auto [values, scales] = split_planes(tensor);
    planes_[0].write(sample, values);
    return planes_[1].write(sample, scales);
  }
  const Buffer bytes = bytes_of(tensor);
  write_into(path_, data_offset_ + sample * bytes.size(), bytes.bytes());
}

}  // namespace tosaref
