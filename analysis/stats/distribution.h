// What values a tensor takes over a data set, in memory that does not grow with it.
#pragma once

#include <array>
#include <optional>

#include "analysis/interval.h"
#include "core/tensor.h"

namespace tosaref {

/// How a tensor's elements stand for real numbers, as far as the graph says.
struct Coding {
  std::optional<double> zero_point;
  bool is_unsigned = false;
};

class Distribution {
 public:
  static constexpr Index bins = 64;

  Distribution() = default;
  /// An element at or past `limits` is saturated, unless it stands for zero.
  Distribution(const Tensor& tensor, const Coding& coding, const Interval& limits);

  void operator+=(Distribution other);

  /// The bins are equally wide, and reach from minus this up to it.
  [[nodiscard]] double reach() const { return std::ldexp(1, exponent_); }

  Interval range;
  Index elements = 0;
  Index zeros = 0;
  Index saturated = 0;
  Index not_finite = 0;  ///< these are in no bin
  std::array<Index, bins> histogram{};

 private:
  void widen_to(int exponent);

  int exponent_ = -160;
};

}  // namespace tosaref
