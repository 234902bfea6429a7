#pragma once

// Tensors in numpy's .npy format. docs/formats.md lists what is accepted.

#include <string_view>

#include "core/tensor.h"
#include "schema/files.h"

namespace tosaref {

/// Whether a float tensor may come from floats of another width.
enum class FloatWidth { any_if_exact, same };

/// Reads a tensor of the given type. Another type, byte order, memory order or shape in the file is
/// converted where that loses nothing and guesses nothing, and refused otherwise.
Tensor read_npy(const Path& path, const TensorType& wanted, FloatWidth = FloatWidth::any_if_exact);

Shape read_npy_shape(const Path& path);

/// Whether an array of this shape is read as a tensor of the other: it is flat, or differs only by
/// axes of size 1.
bool can_stand_for(const Shape& found, const Shape& wanted);

/// read_npy() on a file's contents.
Tensor parse_npy(const Buffer& contents, const TensorType& wanted,
                 FloatWidth = FloatWidth::any_if_exact);

void add_npy(OutputFiles& files, const Path& path, const Tensor& tensor);

// Arrays whose first axis counts samples. They may be larger than the memory.

bool is_in_fortran_order(const Buffer& contents);

/// One sample of such an array in C order, whose shape the caller has checked.
Tensor parse_npy_sample(const Buffer& contents, Index sample, const TensorType& wanted);

/// Samples may come in any order, and from any thread.
class NpyArrayWriter {
 public:
  NpyArrayWriter(Path path, const TensorType& sample, Index count);
  void write(Index sample, const Tensor& tensor) const;

 private:
  Path path_;
  Index data_offset_;
};

}  // namespace tosaref
