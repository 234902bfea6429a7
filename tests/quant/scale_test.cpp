#include "quant/scale.h"

#include "tests/support/property.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

__extension__ using Wide = __int128;

template <class T>
T any_between(T least, T most) {
  return static_cast<T>(*rc::gen::resize(
      rc::kNominalSize, rc::gen::inRange<std::int64_t>(least, std::int64_t{most} + 1)));
}

/// floor(numerator / denominator + 1/2), without shifts.
Wide divide_half_up(Wide numerator, Wide denominator) {
  const Wide top = 2 * numerator + denominator;
  const Wide bottom = 2 * denominator;
  return top / bottom - (top % bottom < 0 ? 1 : 0);
}

TEST_CASE("scale: one rounding is exact division with halves going up") {
  check_property([] {
    const Scale scale{any_between(0, INT32_MAX), any_between(2, 62)};
    const std::int64_t half = std::int64_t{1} << std::min(scale.shift - 1, 31);
    const auto value = static_cast<Int32>(any_between(-half, half - 1));
    const Wide expected = divide_half_up(Wide{value} * scale.multiplier, Wide{1} << scale.shift);
    RC_ASSERT(apply_scale_32(value, scale, Rounding::single) == static_cast<Int32>(expected));
  });
}

TEST_CASE("scale: two roundings are those of a doubling high multiply and a rounding shift") {
  check_property([] {
    const Scale scale{any_between(0, INT32_MAX), any_between(32, 62)};
    const Int32 value = any_between(INT32_MIN, INT32_MAX);
    const Wide high = divide_half_up(Wide{value} * scale.multiplier, Wide{1} << 31);
    const Wide divisor = Wide{1} << (scale.shift - 31);
    const Wide away_from_zero =
        high < 0 ? -divide_half_up(-high, divisor) : divide_half_up(high, divisor);
    RC_ASSERT(apply_scale_32(value, scale, Rounding::twice) == static_cast<Int32>(away_from_zero));
  });
}

TEST_CASE("scale: reciprocal_scale divides small sums with halves going away from zero") {
  check_property([] {
    const Int32 count = any_between(1, 1024);
    const Int32 sum = any_between(0, 255 * count);
    const auto mean = static_cast<Int32>(divide_half_up(sum, count));
    RC_ASSERT(apply_scale_32(sum, reciprocal_scale(count), Rounding::single) == mean);
    RC_ASSERT(apply_scale_32(-sum, reciprocal_scale(count), Rounding::single) == -mean);
  });
}

}  // namespace
}  // namespace tosaref::testing
