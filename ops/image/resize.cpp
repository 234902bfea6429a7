// RESIZE: an NHWC image sampled on another grid.
//
// Output position o lies at input position (o * denominator + offset) / numerator. Integer BILINEAR
// does not divide by the two numerators: a RESCALE does that afterwards.

#include "ops/common/blocks.h"
#include "ops/common/movement.h"
#include "ops/common/view.h"
#include "ops/decode.h"
#include "quant/arithmetic.h"

namespace tosaref::ops::RESIZE {
namespace {

constexpr Rule entry_counts{
    "entry_counts", SIGNATURE{"length(scale) == 4 && length(offset) == 2 && length(border) == 2"},
    "4 entries in scale, and 2 in offset and in border"};
constexpr Rule mode_matches_types{
    "mode_matches_types", SIGNATURE{"an integer row's mode is the attribute's"},
    "for integers, NEAREST keeps the type, and BILINEAR widens int8 to int32 and int16 to int48"};
constexpr Rule blocks_need_nearest{"blocks_need_nearest",
                                   ERROR_IF{"is_block_scale<in_t>() && mode != NEAREST_NEIGHBOR"},
                                   "NEAREST for a block-scaled tensor"};
constexpr Rule size_below_16384{"size_below_16384", ERROR_IF{"max(OH, OW, IH, IW) >= 16384"},
                                "heights and widths below 16384"};
constexpr Rule scale_positive{"scale_positive", ERROR_IF{"scale_n <= 0 || scale_d <= 0"},
                              "a numerator and a denominator of at least 1"};
constexpr Rule numerator_within_2048{"numerator_within_2048", ERROR_IF{"scale_n > (1 << 11)"},
                                     "a numerator of at most 2048; reduce the fraction"};
constexpr Rule downscale_below_16{"downscale_below_16", ERROR_IF{"scale_d >= 16 * scale_n"},
                                  "a scale above 1/16"};
constexpr Rule offset_in_range{"offset_in_range",
                               ERROR_IF{"offset < -scale_n || offset >= 16 * scale_n"},
                               "-numerator <= offset < 16 * numerator"};
constexpr Rule border_in_range{"border_in_range",
                               ERROR_IF{"border < -16 * scale_n || border >= scale_n"},
                               "-16 * numerator <= border < numerator"};
constexpr Rule denominator_divides{
    "denominator_divides", ERROR_IF{"((IH - 1) * scale_n - offset + border) % scale_d != 0"},
    "(input size - 1) * numerator - offset + border is a multiple of the denominator"};
constexpr Rule scale_within_level{"scale_within_level",
                                  LEVEL_CHECK{"scale_n / scale_d <= MAX_SCALE"},
                                  "a scale of at most MAX_SCALE"};

Index output_size(Check& op, const GridAxis& axis) {
  const auto [name, input_size, n, d, offset, border] = axis;
  if (n < 1 || d < 1) op.fail(scale_positive, "scale {}/{} in {}", n, d, name);
  if (n > 2048) op.fail(numerator_within_2048, "scale {}/{} in {}", n, d, name);
  if (op.has_error()) return 0;

  if (n / d > op.level.max_scale) {
    op.fail(scale_within_level, "scale {}/{} in {}, and level {} allows {}", n, d, name,
            op.level.name, op.level.max_scale);
  }
  if (d >= 16 * n) op.fail(downscale_below_16, "scale {}/{} in {}", n, d, name);
  if (offset < -n || offset >= 16 * n) {
    op.fail(offset_in_range, "offset {} with numerator {} in {}", offset, n, name);
  }
  if (border < -16 * n || border >= n) {
    op.fail(border_in_range, "border {} with numerator {} in {}", border, n, name);
  }
  if (op.has_error()) return 0;

  const Index extent = (input_size - 1) * n - offset + border;
  if (extent % d != 0) op.fail(denominator_divides, "{} / {} in {}", extent, d, name);
  const Index size = extent / d + 1;
  if (std::max(input_size, size) >= 16384) {
    op.fail(size_below_16384, "a {} of {} that becomes {}", name, input_size, size);
  }
  return size;
}

Shapes check(Check& op) {
  const Operand& input = op.input("input");
  const bool is_bilinear = op.attributes.mode == ResizeMode::BILINEAR;
  if (!is_floating_point(input.dtype()) && is_bilinear == (input.dtype() == op.output().dtype())) {
    op.fail(mode_matches_types, "{} from {} to {}", is_bilinear ? "BILINEAR" : "NEAREST",
            input.dtype(), op.output().dtype());
  }
  if (is_block_scaled(input.dtype()) && is_bilinear) op.fail(blocks_need_nearest, "BILINEAR");
  const Shape counts{op.input("scale").count(), op.input("offset").count(),
                     op.input("border").count()};
  if (counts != Shape{4, 2, 2}) {
    op.fail(entry_counts, "{}, {} and {} entries", counts[0], counts[1], counts[2]);
    return {};
  }
  const auto [y, x] = grid_of(op);
  return {{input.shape()[0], output_size(op, y), output_size(op, x), input.shape()[3]}};
}

/// resize_t: the type of the fractions, and of the terms and their sum. fp8 has fp32.
template <class Out>
using ResizeType = std::conditional_t<is_float<Out> && width_of<Out> == 8, Fp32, Out>;

/// Where one output position falls between two input positions.
template <class T>
struct Sample {
  std::array<Index, 2> neighbours;
  std::array<decltype(value_of(T{})), 2> weights;
  Index nearest;
};

template <class T>
Sample<T> sample(Index o, const GridAxis& axis) {
  const Index n = axis.numerator;
  const Index position = o * axis.denominator + axis.offset;
  const Index whole = position >= 0 ? position / n : -1;  // the offset is at least -n
  const Index remainder = position - whole * n;
  const Index before = std::max<Index>(whole, 0);
  const Index after = std::min(whole + 1, axis.input_size - 1);
  const Index nearest = 2 * remainder >= n ? after : before;
  if constexpr (is_float<T>) {
    // Both numbers are cast to resize_t, and so is their quotient.
    const auto fraction = value_of(round_to<ResizeType<T>>(divide(
        value_of(round_to<ResizeType<T>>(remainder)), value_of(round_to<ResizeType<T>>(n)))));
    return {{before, after}, {1 - fraction, fraction}, nearest};
  } else {
    return {{before, after}, {n - remainder, remainder}, nearest};
  }
}

/// A float term is formed in fp32, and then rounded to its type.
template <class Out, class In, class Weight>
Out weighted(In element, Weight along_y, Weight along_x) {
  const auto term = noted(value_of(element) * along_y * along_x, "multiply", "{} * {} * {}",
                          element, along_y, along_x);
  if constexpr (is_float<Out>) {
    return round_to<Out>(term);
  } else {
    return static_cast<Out>(term);
  }
}

constexpr auto loops = []<class In, class Out>(Call& op) {
  const auto input = view<In, 4>(op.input("input"));
  auto output = view<Out, 4>(op.output());
  const auto [N, OH, OW, C] = op.output().dims<4>();
  const auto [along_y, along_x] = grid_of(op);

  for (Index n : range(N))
    for (Index oy : range(OH))
      for (Index ox : range(OW)) {
        const Sample<Out> y = sample<Out>(oy, along_y);
        const Sample<Out> x = sample<Out>(ox, along_x);
        for (Index c : range(C)) {
          op.locate(n, oy, ox, c);
          if (op.attributes.mode == ResizeMode::NEAREST) {
            output(n, oy, ox, c) = widen<Out>(input(n, y.nearest, x.nearest, c));
            continue;
          }
          ResizeType<Out> sum{};
          for (Index i : range(2))
            for (Index j : range(2)) {
              const In element = input(n, y.neighbours[i], x.neighbours[j], c);
              const auto term = weighted<ResizeType<Out>>(element, y.weights[i], x.weights[j]);
              sum = i + j == 0 ? term : apply_add_s(sum, term);  // 0 + term would lose a -0
            }
          output(n, oy, ox, c) = from_accumulator<Out>(sum);
        }
      }
};

/// Whole pixels move, and with them their scales.
void copy_nearest(Call& op) {
  const Grid axes = grid_of(op);
  copy_each_element(op, [&](Shape& index) {
    for (Index axis : range(2))
      index[axis + 1] = sample<Int32>(index[axis + 1], axes[axis]).nearest;
    return element_at(op.input("input"), index);
  });
}

Rows block_scaled_rows() {
  Rows rows;
  for (const DType dtype : block_scaled_types)
    rows = rows + every_row(copy_nearest, {{dtype}, {dtype}});
  return rows;
}

Accuracy accuracy(const Arguments& op) {
  const Operand& input = op.input("input");
  if (is_block_scaled(input.dtype())) return block_accuracy(op);

  // Relative to the largest input: 0.6% of it, or 20 of its ULPs.
  double largest = 0;
  for (Index i : range(input.count())) largest = std::max(largest, std::fabs(input.number(i)));
  const bool is_nearest = op.attributes.mode == ResizeMode::NEAREST;
  return {.mode = Accuracy::max_relative,
          .max = largest,
          .scale = 0.006,
          .ulp_bound = 20,
          .draft_slack = is_nearest ? Accuracy::exact_copy : Accuracy::no_slack};
}

}  // namespace

Operator define() {
  return {
      .family = Family::resampling,
      .inputs = {{"input", "in_t", rank(4)},
                 constant_shape("scale", Role::sampling_grid),
                 constant_shape("offset", Role::sampling_grid),
                 constant_shape("border", Role::sampling_grid)},
      .attributes = {"mode"},
      .outputs = {{"output", "out_t", rank(4)}},
      .columns = {"in_t", "out_t"},
      .rows =
          Rows{
              row<Int8, Int32>(loops, pro_int),
              row<Int8, Int8>(loops, pro_int),
              row<Int16, Int48>(loops, ext_int16),
              row<Int16, Int16>(loops, ext_int16),
              row<Fp16, Fp16>(loops, pro_fp),
              row<Bf16, Bf16>(loops, ext_bf16),
              row<Fp32, Fp32>(loops, pro_fp),
              row<Fp8E4M3, Fp8E4M3>(loops, ext_fp8e4m3).during(since_1_1),
              row<Fp8E5M2, Fp8E5M2>(loops, ext_fp8e5m2).during(since_1_1),
          } +
          block_scaled_rows(),
      .rules = {entry_counts, mode_matches_types, blocks_need_nearest, size_below_16384,
                scale_positive, numerator_within_2048, downscale_below_16, offset_in_range,
                border_in_range, denominator_divides, scale_within_level},
      .check = check,
      .accuracy = accuracy,
  };
}

}  // namespace tosaref::ops::RESIZE
