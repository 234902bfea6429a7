#pragma once

// Tensors in numpy's .npy format. docs/formats.md lists what is accepted.

#include <string_view>

#include "core/tensor.h"
#include "schema/files.h"

namespace tosaref {

/// Whether a float tensor may come from floats of another width.
enum class FloatWidth { any_if_exact, same };

/// Reads a tensor of the given type. Another type, byte order, memory order or shape in the file is
/// converted where that loses nothing and guesses nothing, and refused otherwise. A block-scaled
/// tensor has its scales at scale_path().
Tensor read_npy(const Path& path, const TensorType& wanted, FloatWidth = FloatWidth::any_if_exact);

/// Reads a block-scaled tensor from two files of any format, and explains them in any failure.
Tensor read_planes(const Path& path, const TensorType& type,
                   const std::function<Tensor(const Path&, const TensorType&)>& read);

/// Of a tensor of that type in the file, where the last axis may count bytes.
Shape read_npy_shape(const Path& path, DType dtype);

/// Whether it is a regular file whose elements have that size, and that kind of numpy's.
bool npy_holds(const Path& path, char kind, Index element_bytes);

/// Whether an array of this shape is read as a tensor of the other: it is flat, or differs only by
/// axes of size 1.
bool can_stand_for(const Shape& found, const Shape& wanted);

/// read_npy() on the contents of one file.
Tensor parse_npy(const Buffer& contents, const TensorType& wanted,
                 FloatWidth = FloatWidth::any_if_exact);

void add_npy(OutputFiles& files, const Path& path, const Tensor& tensor);

// Arrays whose first axis counts samples. They may be larger than the memory.

class NpyArrayReader {
 public:
  /// The caller has checked that the array's shape is that of `count` samples.
  NpyArrayReader(const Path& path, const TensorType& sample, Index count);
  [[nodiscard]] Tensor read(Index sample) const;

 private:
  Path path_;
  TensorType type_;
  Buffer contents_;
  Tensor whole_;  ///< of an array whose samples are not in one piece
  std::vector<NpyArrayReader> planes_;
};

/// Samples may come in any order, and from any thread.
class NpyArrayWriter {
 public:
  NpyArrayWriter(Path path, const TensorType& sample, Index count);
  void write(Index sample, const Tensor& tensor) const;

 private:
  Path path_;
  Index data_offset_ = 0;
  std::vector<NpyArrayWriter> planes_;
};

}  // namespace tosaref
