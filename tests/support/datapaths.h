#pragma once

#include <bit>

#include "core/random.h"
#include "schema/datapath/datapath_file.h"

namespace tosaref::testing {

/// Any that a file can say. Each choice is the usual one about half of the time.
inline SumPath random_path(Random& random, bool is_integer = false) {
  const auto any = [&]<class Enum>(Enum last) {
    return static_cast<Enum>(random.one_in(2) ? 0 : random.between(0, static_cast<Index>(last)));
  };
  SumPath path;
  const Shape order = random.one_in(2) ? Shape{0, 1, 2} : random.permutation(3);
  for (Index i : range(3)) path.order[i + 1] = static_cast<SumPath::Axis>(order[i] + 1);
  path.lanes = random.pick<Index>({1, 1, 1, 2, 3, 4, 5, 8, 16, SumPath::lane_for_each_term});
  path.join =
      any(std::has_single_bit(static_cast<std::uint64_t>(path.lanes)) ? SumPath::Join::halves
                                                                      : SumPath::Join::tree);
  path.bias = any(SumPath::Bias::first);
  if (is_integer) {
    path.integer_bits = static_cast<int>(random.between(12, 24));
    path.overflow = random.pick({SumPath::Overflow::wrap, SumPath::Overflow::saturate});
    return path;
  }
  path.products = static_cast<SumPath::Products>(random.between(0, 2));
  if (path.products == SumPath::Products::rounded && random.one_in(3))
    path.product_format = random.pick({fp32_format, fp16_format, bf16_format});
  if (path.products == SumPath::Products::aligned) {
    path.block.size = random.pick({2, 4, 8, 16, 32});
    path.block.fraction_bits = static_cast<int>(random.between(12, 27));
    path.block.rounding = any(FloatRounding::down);
    if (random.one_in(4)) path.block.least_exponent = static_cast<int>(random.between(-136, -126));
  }
  const int bits = static_cast<int>(random.between(8, 26));
  path.accumulator = random.pick(
      {fp32_format, fp32_format, fp32_format, fp16_format, bf16_format, FloatFormat{8, bits}});
  path.rounding = any(FloatRounding::down);
  path.overflow = any(SumPath::Overflow::saturate);
  path.multiplies_padding = random.one_in(2);
  path.output_rounding = any(FloatRounding::down);
  if (random.one_in(2))
    path.flush = {random.one_in(2), random.one_in(2) && path.products == SumPath::Products::rounded,
                  random.one_in(2), random.one_in(2)};
  path.has_nan_of_ones = random.one_in(4);
  return path;
}

inline std::shared_ptr<const Datapath> datapath_with(const SumPath& path) {
  return std::make_shared<const Datapath>(Datapath{.sums = {{{}, path}}});
}

inline std::string text_of(const SumPath& path) {
  return one_line(json_of(*datapath_with(path))["sums"]);
}

}  // namespace tosaref::testing
