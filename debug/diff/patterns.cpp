#include "debug/diff/patterns.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "core/text.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

/// TOSA's images are NHWC, and RESCALE calls the last axis of any tensor its channels.
/// Empty for an axis without such a name.
std::string_view name_in_words(const Shape& shape, Index axis) {
  if (shape.rank() == 1) return "element";
  if (axis == shape.rank() - 1) return "channel";
  if (shape.rank() == 4) return std::array{"batch", "row", "column"}[axis];
  return {};
}

std::string axis_name(const Shape& shape, Index axis, std::string_view suffix = "") {
  const std::string_view name = name_in_words(shape, axis);
  return name.empty() ? fmt::format("axis {}{}", axis, suffix) : std::string(name);
}

std::vector<Index> offsets_of(const std::vector<bool>& fails) {
  std::vector<Index> offsets;
  for (Index i : range(std::ssize(fails))) {
    if (fails[i]) offsets.push_back(i);
  }
  return offsets;
}

HeatMap heat_map(const Shape& shape, const std::vector<bool>& fails, Index row_axis,
                 Index column_axis) {
  constexpr Index most_cells = 112;
  const bool has_rows = row_axis >= 0;
  HeatMap map{has_rows ? axis_name(shape, row_axis) : "", axis_name(shape, column_axis),
              has_rows ? shape[row_axis] : 1, shape[column_axis]};
  const Index height = std::min(map.row_count, most_cells);
  const Index width = std::min(map.column_count, most_cells);
  map.cells.assign(height, std::vector<double>(width));
  auto totals = map.cells;
  Shape index(shape.size());
  for (const bool is_failing : fails) {
    const Index row = has_rows ? index[row_axis] * height / map.row_count : 0;
    const Index column = index[column_axis] * width / map.column_count;
    map.cells[row][column] += is_failing ? 1 : 0;
    totals[row][column] += 1;
    shape.advance(index);
  }
  for (Index row : range(height)) {
    for (Index column : range(width)) map.cells[row][column] /= totals[row][column];
  }
  return map;
}

class PatternFinder {
 public:
  PatternFinder(const Tensor& found, const Tensor& expected, const std::vector<bool>& fails)
      : found_(found), expected_(expected), shape_(found.type.shape), failing_(offsets_of(fails)) {}

  std::vector<std::string> find() {
    if (failing_.empty()) return {};
    if (failing_.size() == 1) {
      if (shape_.count() > 1) add("only at element {}", shape_.index_of(failing_.front()));
      return patterns_;
    }
    for (Index axis : range(shape_.rank())) look_along(axis);
    if (shape_.rank() == 4 && shape_.count(1, 3) > 1)
      look_at_border(/*is_explained=*/!patterns_.empty());
    look_at_values();
    look_at_whole();
    return patterns_;
  }

 private:
  template <class... Values>
  void add(fmt::format_string<const Values&...> text, const Values&... values) {
    patterns_.push_back(fmt::format(text, values...));
  }

  /// Whether it is telling that all failures lie in one of `choices` parts of this share.
  [[nodiscard]] bool is_telling(double share, double choices = 1) const {
    return choices * std::pow(share, static_cast<double>(failing_.size())) < 1e-3;
  }

  void look_along(Index axis) {
    const Index stride = shape_.count(axis + 1, shape_.rank());
    std::set<Index> positions;
    for (const Index offset : failing_) positions.insert(offset / stride % shape_[axis]);
    const Index first = *positions.begin();
    const Index last = *positions.rbegin();
    const Index count = std::ssize(positions);
    const auto size = static_cast<double>(shape_[axis]);
    const std::string name = axis_name(shape_, axis, " at position");

    if (count <= 4 && is_telling(static_cast<double>(count) / size, std::pow(size, count))) {
      add("only in {}{} {}", name, count > 1 ? "s" : "",
          fmt::to_string(fmt::join(positions, ", ")));
    } else if (const auto span = static_cast<double>(last - first + 1);
               count == last - first + 1 && span <= size / 2 && is_telling(span / size, size)) {
      add("only in {}s {} to {}", name, first, last);
    }
  }

  void look_at_border(bool is_explained) {
    const Index height = shape_[1];
    const Index width = shape_[2];
    Index depth = 0;
    for (const Index offset : failing_) {
      const Index x = offset / shape_[3] % width;
      const Index y = offset / shape_[3] / width % height;
      // An axis of size 1 has no border.
      const Index along_y = height == 1 ? width : std::min(y, height - 1 - y);
      const Index along_x = width == 1 ? height : std::min(x, width - 1 - x);
      depth = std::max(depth, 1 + std::min(along_y, along_x));
    }
    const auto inside = [&](Index size) {
      return size == 1 ? 1 : std::max<Index>(size - 2 * depth, 0);
    };
    const double share = 1 - static_cast<double>(inside(height) * inside(width)) /
                                 static_cast<double>(height * width);
    if (depth > (is_explained ? 1 : 3) || !is_telling(share)) return;
    add("only on the border{}", depth > 1 ? fmt::format(", {} pixels deep", depth) : "");
  }

  void look_at_values() {
    if (failing_.size() < 8) return;
    const auto is_shared = [&](auto of) {
      return std::ranges::all_of(failing_, [&](Index i) { return of(i) == of(failing_.front()); });
    };
    const DType dtype = found_.type.dtype;
    const auto value = [&](Index i) { return number_at(found_, i); };
    const auto error = [&](Index i) { return value(i) - number_at(expected_, i); };
    const auto flipped = [&](Index i) {
      return bits_at(found_.data.data(), dtype, i) ^ bits_at(expected_.data.data(), dtype, i);
    };
    const Index first = failing_.front();
    if (is_shared(value) && std::fabs(value(first)) < 0x1p53) {
      add("every wrong element is {}", value(first));
    } else if (is_shared(error)) {
      if (error(first) != 0)
        add("every wrong element is {} too {}", std::fabs(error(first)),
            error(first) > 0 ? "high" : "low");
    } else if (has_one_error_per_channel()) {
      add("each channel is off by a constant, as with a wrong bias");
    } else if (const double gain = value(first) / number_at(expected_, first);
               is_floating_point(dtype) && std::ranges::all_of(failing_, [&](Index i) {
                 return std::fabs(value(i) - gain * number_at(expected_, i)) <=
                        std::fabs(error(i)) / 8;
               })) {
      add("every wrong element is about {:.3g} times the right one", gain);
    }
    if (dtype != DType::Bool && is_shared(flipped) && std::has_single_bit(flipped(first)))
      add("only in bit {}", std::countr_zero(flipped(first)));
  }

  [[nodiscard]] bool has_one_error_per_channel() const {
    const Index channels = shape_.back();
    const auto error = [&](Index i) { return number_at(found_, i) - number_at(expected_, i); };
    return shape_.count() >= 8 * channels &&
           std::ranges::all_of(failing_,
                               [&](Index i) { return error(i) == error(i % channels); }) &&
           std::ssize(failing_) % (shape_.count() / channels) == 0;
  }

  /// Mistakes in storing the tensor, which any operator can make.
  void look_at_whole() {
    if (failing_.size() < 8) return;
    const DType dtype = found_.type.dtype;
    const Index size = element_size(dtype);
    const auto found = [&](Index i) { return bits_at(found_.data.data(), dtype, i); };
    const auto wanted = [&](Index i) { return bits_at(expected_.data.data(), dtype, i); };
    const auto holds = [&](auto at) {
      return std::ranges::all_of(std::views::iota(Index{0}, shape_.count()), at);
    };
    if (bit_width(dtype) == 4 && shape_.count() % 2 == 0 &&
        holds([&](Index i) { return found(i) == wanted(i ^ 1); }))
      add("equal if the device puts the first of two elements in a byte's high bits");
    if (holds([&](Index i) { return found(i) == __builtin_bswap64(wanted(i)) >> (64 - 8 * size); }))
      add("equal if the device's tensor is big-endian");
    if (dtype == DType::Int8 && holds([&](Index i) { return found(i) == (wanted(i) ^ 0x80); }))
      add("equal if the device's tensor is uint8, with 128 added");

    for (Index axis : range(shape_.rank())) {
      const Index stride = shape_.count(axis + 1, shape_.rank());
      for (const Index step : {-1, 1}) {
        // The edge that the move leaves empty may hold anything, so the failures must be elsewhere
        // too.
        Index inner_failures = 0;
        const auto has_moved = [&](Index i) {
          const Index from = i / stride % shape_[axis] - step;
          if (from < 0 || from >= shape_[axis]) return true;
          inner_failures += found(i) != wanted(i) ? 1 : 0;
          return found(i) == wanted(i - step * stride);
        };
        if (holds(has_moved) && inner_failures >= 8)
          add("equal if moved by {:+} along axis {}", step, axis);
      }
    }
  }

  const Tensor& found_;
  const Tensor& expected_;
  const Shape& shape_;
  std::vector<Index> failing_;
  std::vector<std::string> patterns_;
};

}  // namespace

std::vector<HeatMap> heat_maps_of(const Shape& shape, const std::vector<bool>& fails) {
  const Index last = shape.rank() - 1;
  if (last < 0) return {};
  if (shape.rank() == 4) return {heat_map(shape, fails, 1, 2), heat_map(shape, fails, 1, 3)};
  return {heat_map(shape, fails, last - 1, last)};
}

std::vector<std::string> patterns_of(const Tensor& found, const Tensor& expected,
                                     const std::vector<bool>& fails) {
  return PatternFinder(found, expected, fails).find();
}

}  // namespace tosaref
