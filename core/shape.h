#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tosaref {

/// A size, a coordinate or an offset. Signed, as the specification's tensor_size_t is.
using Index = std::int64_t;

/// The specification's shape_t: a list of sizes, or of anything else with one entry for each axis.
class Shape : public std::vector<Index> {
 public:
  using vector::vector;

  [[nodiscard]] Index rank() const { return static_cast<Index>(size()); }

  /// The product of the sizes of the axes from `first` up to, but without, `last`.
  [[nodiscard]] Index count(Index first, Index last) const;
  [[nodiscard]] Index count() const { return count(0, rank()); }

  /// count() for a shape that nothing has checked yet: empty if a size is negative or it overflows.
  [[nodiscard]] std::optional<Index> checked_count() const;

  [[nodiscard]] Shape without_ones() const;

  /// Row-major order: the last axis is consecutive in memory.
  [[nodiscard]] Shape strides() const;
  [[nodiscard]] Index offset_of(const Shape& index) const;
  [[nodiscard]] Shape index_of(Index offset) const;

  /// Steps `index` to the next position in row-major order. False once it has wrapped to zero.
  bool advance(Shape& index) const;
};

std::string to_string(const Shape& shape);

/// The indices first, first + 1, ... last - 1, for a range-based for loop.
struct Range {
  struct Iterator {
    Index value;
    Index operator*() const { return value; }
    void operator++() { ++value; }
    bool operator!=(Iterator end) const { return value < end.value; }
  };

  Index first;
  Index last;

  [[nodiscard]] Iterator begin() const { return {first}; }
  [[nodiscard]] Iterator end() const { return {last}; }
  [[nodiscard]] Index size() const { return last > first ? last - first : 0; }
};

constexpr Range range(Index count) { return {0, count}; }
constexpr Range range(Index first, Index last) { return {first, last}; }

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

}  // namespace tosaref
