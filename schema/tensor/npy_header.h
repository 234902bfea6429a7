#pragma once

// The header of a .npy file.

#include <string>
#include <string_view>

#include "core/shape.h"

namespace tosaref {

struct NpyHeader {
  std::string descr;  ///< numpy's type string, such as "<i4"
  char kind = 0;      ///< its letter: b, i, u, f or V for the types that we can use
  Index item_size = 0;
  bool big_endian = false;
  /// numpy gives a plain void type no byte order. One that has it is a number type of ml_dtypes.
  bool is_of_ml_dtypes = false;
  bool fortran_order = false;
  Shape shape;
  Index data_offset = 0;
};

/// Reads versions 1 to 3, with the keys in any order and any spacing.
NpyHeader parse_npy_header(std::string_view file);

/// A version 1.0 header of 128 bytes, or of the next multiple of 64 for a very long shape.
std::string make_npy_header(std::string_view descr, const Shape& shape);

}  // namespace tosaref
