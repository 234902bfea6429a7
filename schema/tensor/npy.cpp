#include "schema/tensor/npy.h"

#include <algorithm>

#include "core/planes.h"
#include "schema/tensor/npy_elements.h"
#include "schema/tensor/npy_rules.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

constexpr Rule npy_is_whole{Verdict::not_run, "npy.whole",
                            "a complete file with one array: copy or save it again"};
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

void require_whole(const NpyHeader& header, const Buffer& contents) {
  const Index size = header.shape.count() * header.item_size;
  const Index present = contents.size() - header.data_offset;
  // An editor or a shell may have added a line break.
  if (present < size ||
      as_text(contents).substr(header.data_offset + size).find_first_not_of("\r\n") !=
          std::string_view::npos) {
    fail(npy_is_whole, "{} bytes of data where the header promises {}", present, size);
  }
}

TensorType stacked(TensorType sample, Index count) {
  // Packed samples must not share a byte.
  if (sample.shape.empty() && is_packed_in_rows(sample.dtype)) sample.shape = {1};
  sample.shape.insert(sample.shape.begin(), count);
  return sample;
}

}  // namespace

Tensor parse_npy(const Buffer& contents, const TensorType& wanted, FloatWidth width) {
  const NpyHeader header = parse_npy_header(as_text(contents));
  require_type(header, wanted.dtype, width);
  require_shape(header, wanted);
  require_whole(header, contents);
  return convert_elements(
      header, contents.slice(header.data_offset, header.shape.count() * header.item_size), wanted);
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

bool npy_holds(const Path& path, char kind, Index element_bytes) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const NpyHeader header =
      concerning_file(path, [&] { return parse_npy_header(as_text(map_file(path))); });
  return header.kind == kind && header.item_size == element_bytes;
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
    return convert_elements(header, contents_.slice(header.data_offset + sample * size, size),
                            type_);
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
