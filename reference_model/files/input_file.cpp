#include "reference_model/files/input_file.h"

#include <algorithm>

#include "reference_model/check/input_shapes.h"
#include "schema/tensor/npy.h"
#include "schema/tensor/packing.h"

namespace tosaref {

TensorType type_in_file(const Path& path, const Value& value, Index skipped) {
  TensorType type = value.declared_type();
  if (!value.is_dynamic()) return type;
  Shape found = read_npy_shape(path, type.dtype);
  found.erase(found.begin(), found.begin() + std::min(skipped, found.rank()));
  // A count of bytes leaves the length of a packed row in doubt, unless the graph gives it.
  const bool has_length =
      !value.is_unranked && found.rank() == type.shape.rank() && type.shape.back() >= 0;
  if (has_length && is_packed_in_rows(value_type(type.dtype))) found.back() = type.shape.back();
  concerning_file(path, [&] { require_allowed(value, found); });
  return {type.dtype, found};
}

}  // namespace tosaref
