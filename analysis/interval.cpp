#include "analysis/interval.h"

#include "core/text.h"
#include "quant/number_format.h"

namespace tosaref {

Interval whole_range(DType dtype) {
  if (is_block_scaled(dtype)) return {-unbounded, unbounded, true};
  const NumberFormat format = format_of(dtype);
  if (format.has_infinity) return {-unbounded, unbounded, true};
  return {format.lowest, format.highest, format.has_nan};
}

Interval signed_range(int bits) {
  const double half = std::ldexp(1, bits - 1);
  return {-half, half - 1};
}

int bits_for(const Interval& integers) {
  int bits = 1;
  while (!signed_range(bits).covers({integers.least, integers.most})) ++bits;
  return bits;
}

Interval clipped(const Interval& interval, const Interval& limits) {
  return {std::clamp(interval.least, limits.least, limits.most),
          std::clamp(interval.most, limits.least, limits.most), interval.has_nan && limits.has_nan};
}

Interval outwards(Interval integers) {
  if (std::fabs(integers.least) >= 0x1p53)
    integers.least = std::nextafter(integers.least, -unbounded);
  if (std::fabs(integers.most) >= 0x1p53) integers.most = std::nextafter(integers.most, unbounded);
  return integers;
}

std::string to_string(const Interval& interval) {
  const auto text = [](double end) {
    const bool is_integer = end == std::rint(end) && std::fabs(end) <= 0x1p64;
    return is_integer ? fmt::format("{:.0f}", end + 0.0) : fmt::format("{:.6g}", end);
  };
  return fmt::format("[{}, {}]{}", text(interval.least), text(interval.most),
                     interval.has_nan ? " or NaN" : "");
}

}  // namespace tosaref
