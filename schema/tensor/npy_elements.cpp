#include "schema/tensor/npy_elements.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "quant/convert.h"
#include "quant/element.h"
#include "schema/tensor/npy_rules.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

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
  // Of the types that fill their bytes, only these three are saved as ml_dtypes' void.
  if (header.is_of_ml_dtypes)
    return dtype == DType::Bf16 || dtype == DType::Fp8E4M3 || dtype == DType::Fp8UE8M0;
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
    // ml_dtypes' int4 is in the low bits. The high ones are 0, or repeat the sign.
    if (header.kind == 'V' && (value >> 3 == 1 || value >> 3 == 31)) value = value % 8 - 8;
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

}  // namespace

bool is_packed(const NpyHeader& header, DType dtype) {
  return is_packed_in_rows(dtype) && header.kind == 'u' && header.item_size == 1;
}

void require_type(const NpyHeader& header, DType dtype, FloatWidth width) {
  const bool is_float = is_floating_point(dtype);
  if (is_float && width == FloatWidth::same && !has_same_bits(header, dtype)) {
    fail(dtype == DType::Fp64 ? npy_precise_type : npy_same_type,
         "the file has elements of type {}, in place of {}", quote(header.descr), dtype);
  }
  const bool is_convertible =
      is_float ? header.kind == 'f' && header.item_size > 1
               : header.kind == 'i' || header.kind == 'u' ||
                     (dtype == DType::Int4 && header.is_of_ml_dtypes && header.item_size == 1);
  if (!is_convertible && !has_same_bits(header, dtype)) {
    fail(is_float ? npy_float_type : npy_integer_type,
         "the file has elements of type {}{}, and the tensor has {}", quote(header.descr),
         !header.is_of_ml_dtypes ? ""
         : header.item_size == 2 ? ", as ml_dtypes saves bf16"
                                 : ", as ml_dtypes saves fp8e4m3 and other small types",
         dtype);
  }
}

Tensor convert_elements(const NpyHeader& header, const Buffer& data, const TensorType& wanted) {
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

}  // namespace tosaref
