#include "debug/diff/difference.h"

#include <cmath>
#include <cstring>

#include "quant/convert.h"
#include "quant/element.h"
#include "verif/judgement.h"

namespace tosaref {

Difference difference_of(const Tensor& found, const Tensor& expected) {
  Difference difference;
  if (std::memcmp(found.data.data(), expected.data.data(), found.type.size_in_bytes()) == 0)
    return difference;
  double squared_errors = 0;
  double squared_values = 0;
  with_element_type(found.type.dtype, [&]<class T>() {
    const T* ours = expected.data.as<T>();
    const T* theirs = found.data.as<T>();
    for (Index i : range(found.type.shape.count())) {
      const auto wanted = static_cast<double>(value_of(ours[i]));
      const auto given = static_cast<double>(value_of(theirs[i]));
      double error = error_of(given, wanted);
      if constexpr (std::is_same_v<T, Int64>)
        error = std::fabs(static_cast<double>(with_headroom(theirs[i]) - ours[i]));
      // The same number in other bits.
      bool is_other_form = wanted == 0 && std::signbit(given) != std::signbit(wanted);
      if constexpr (has_scale<T>)
        is_other_form |= error_of(value_of(theirs[i].scale), value_of(ours[i].scale)) > 0;
      difference.count += error > 0 || is_other_form ? 1 : 0;
      difference.largest = std::max(difference.largest, error);
      if (!std::isfinite(error + wanted)) continue;
      squared_errors += error * error;
      squared_values += wanted * wanted;
    }
  });
  if (squared_errors > 0)
    difference.relative =
        std::min(std::sqrt(squared_errors / squared_values), Difference::most_relative);
  return difference;
}

}  // namespace tosaref
