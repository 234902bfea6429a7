#include "kernels/datapath.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "quant/element.h"
#include "quant/flushing.h"

namespace tosaref::kernels {
namespace {

/// Whether the processor's fp32 arithmetic is the datapath's.
bool is_plain_fp32(const DatapathSum& arithmetic) {
  const SumPath& path = arithmetic.path;
  const auto is_fp32 = [](const Rounder& each) {
    return each.largest == std::numeric_limits<float>::max() && std::isinf(each.above);
  };
  return !arithmetic.is_integer() && path.products != SumPath::Products::aligned &&
         is_fp32(arithmetic.accumulator) && is_fp32(arithmetic.product) &&
         path.rounding == FloatRounding::nearest_even &&
         path.output_rounding == FloatRounding::nearest_even && path.flush == SumPath::Flush{} &&
         !path.has_nan_of_ones && bit_width(arithmetic.types.output) >= 16;
}

/// A REDUCE_SUM of the last axis has one channel, which would fill one lane of a vector.
bool wants_transposing(const DotProducts& sums) {
  return sums.operation == Operation::add && sums.channels == 1 && sums.rows > 1;
}

/// For the transposed input, whose channels are the rows.
DotProducts as_transposed(DotProducts sums) {
  sums.channels = sums.input_step = std::exchange(sums.rows, 1);
  return sums;
}

class DatapathKernel final : public Kernel {
 public:
  DatapathKernel(const RegionView& view, const Node& node, const SumRecipe& recipe)
      : is_transposed_(wants_transposing(recipe.products)),
        products_(is_transposed_ ? as_transposed(recipe.products) : recipe.products),
        arithmetic_(recipe.arithmetic),
        plan_(recipe.plan),
        inputs_(node.inputs),
        output_(node.outputs.front()),
        padded_channels_(round_up(products_.channels, simd::most_lanes)),
        is_native_(is_plain_fp32(arithmetic_) && products_.operation != Operation::mean) {
    const NodeView own = view.view_of(node);
    const auto zero_point = [&](Role role) {
      const DType dtype = view.region.values[view.input_with(node, role)].type.dtype;
      return dtype == DType::Int8 ? view.scalar(node, role) : 0;
    };
    if (const auto* product = std::get_if<Product>(&own)) {
      input_zp_ = zero_point(Role::input_zero_point);
      weight_zp_ = zero_point(Role::weight_zero_point);
      bias_ = product->bias;
      if (bias_ != Product::absent) bias_count_ = view.input(node, bias_).shape.count();
      if (is_native_) tiles_ = make_lane_product(view, node);
    } else if (products_.operation == Operation::mean) {
      input_zp_ = zero_point(Role::input_zero_point);
      output_zp_ = zero_point(Role::output_zero_point);
    }
    for (const std::int32_t term : plan_.terms) {
      places_.push_back({term / products_.depth, term % products_.depth * products_.input_step});
    }
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    const bool is_fused = arithmetic_.path.products == SumPath::Products::fused;
    const bool is_native = is_native_ && (!is_fused || machine.routines.has_fused_multiply_add);
    const Biases biases = biases_in(addresses);
    simd::LaneOrder order{plan_.terms.data(), plan_.lanes.data(), std::ssize(plan_.lanes),
                          is_fused};
    order.first_bias = bias_for(SumPath::Bias::first, biases.floats);
    order.last_bias = bias_for(SumPath::Bias::last, biases.floats);
    order.skips_padding = !arithmetic_.path.multiplies_padding;
    order.minds_zeros = biases.has_negative_zero || (is_fused && order.first_bias != nullptr);
    if (is_native && tiles_ && tiles_->run_in_lanes(addresses, machine, order)) return true;

    const std::vector<float> widened = widened_input(addresses[inputs_.front()], machine);
    const float* input = widened.empty()
                             ? reinterpret_cast<const float*>(addresses[inputs_.front()])
                             : widened.data();
    const std::vector<float> transposed =
        is_transposed_ ? transposed_input(input) : std::vector<float>();
    if (is_transposed_) input = transposed.data();
    for (Index first = 0; first < products_.rows; first += products_.rows_per_matrix()) {
      const Rows shared{order,  is_native,         input, weights_from(addresses, first),
                        biases, addresses[output_]};
      const Index rows = products_.rows_per_matrix();
      const Index parts = std::min(
          machine.parts_for(rows * padded_channels_ * products_.length() / (is_native ? 8 : 1)),
          rows);
      machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
        const Range share = share_of(rows, 1, part, parts);
        machine.overflowed_sums +=
            sum_rows(shared, {first + share.first, first + share.last}, machine);
        return true;
      });
    }
    return true;
  }

 private:
  /// For whole vectors of channels, as they enter the accumulator. Empty without a bias.
  struct Biases {
    std::vector<double> doubles;
    std::vector<float> floats;
    bool has_negative_zero = false;
  };

  /// What the rows of one matrix share.
  struct Rows {
    const simd::LaneOrder& order;
    bool is_native;
    const float* input;
    std::vector<float> weights;
    const Biases& biases;
    std::byte* output;
  };

  [[nodiscard]] Biases biases_in(Addresses addresses) const {
    Biases biases;
    for (Index channel :
         range(bias_ == Product::absent ? 0 : round_up(padded_channels_, 4 * simd::most_lanes))) {
      const double bias = arithmetic_.accumulated_bias(
          number_at(addresses[inputs_[bias_]], arithmetic_.types.output, channel % bias_count_));
      biases.doubles.push_back(bias);
      biases.floats.push_back(static_cast<float>(bias));
      biases.has_negative_zero |= bias == 0 && std::signbit(bias);
    }
    return biases;
  }

  template <class Number>
  [[nodiscard]] const Number* bias_for(SumPath::Bias when,
                                       const std::vector<Number>& biases) const {
    return !biases.empty() && arithmetic_.adds_bias(when) ? biases.data() : nullptr;
  }

  /// As floats, less its zero point, and with an element for each channel that reads it. Empty if
  /// it is so already.
  [[nodiscard]] std::vector<float> widened_input(const std::byte* input,
                                                 const Machine& machine) const {
    const DType dtype = arithmetic_.types.input;
    const Index copies = std::max<Index>(products_.channels_per_input, 1);
    if (dtype == DType::Fp32 && copies == 1) return {};
    std::vector<float> floats(products_.input.count() * copies);
    if (copies == 1 && (dtype == DType::Fp16 || dtype == DType::Bf16)) {
      machine.routines.widen_floats(input, dtype, std::ssize(floats), floats.data());
      return floats;
    }
    const NumberReader read = number_reader(dtype);
    for (Index i : range(products_.input.count()))
      std::fill_n(&floats[i * copies], copies, static_cast<float>(read(input, i) - input_zp_));
    return floats;
  }

  [[nodiscard]] std::vector<float> transposed_input(const float* input) const {
    const Index channels = products_.channels;
    const Index depth = products_.depth;
    std::vector<float> floats(depth * channels);
    for (Index block = 0; block < channels; block += simd::most_lanes) {
      for (Index k : range(depth)) {
        for (Index c : range(block, std::min(block + simd::most_lanes, channels)))
          floats[k * channels + c] = input[c * depth + k];
      }
    }
    return floats;
  }

  /// [terms, channels], for the matrix of that row. Without weights, one row of ones.
  [[nodiscard]] std::vector<float> weights_from(Addresses addresses, Index row) const {
    if (arithmetic_.types.weight == DType::Unknown) return std::vector<float>(padded_channels_, 1);
    const NumberReader read = number_reader(arithmetic_.types.weight);
    const Index first = products_.first_weight(row);
    const Index length = products_.length();
    const Index step = products_.is_depthwise() ? products_.channels : products_.weight_step;
    std::vector<float> weights(length * padded_channels_);
    for (Index block = 0; block < products_.channels; block += simd::most_lanes) {
      for (Index k : range(length)) {
        for (Index c : range(block, std::min(block + simd::most_lanes, products_.channels)))
          weights[k * padded_channels_ + c] = static_cast<float>(
              read(addresses[inputs_[1]], first + k * step + c * products_.channel_step) -
              weight_zp_);
      }
    }
    return weights;
  }

  /// Returns how many of their sums have wrapped or saturated.
  [[nodiscard]] Index sum_rows(const Rows& shared, Range rows, const Machine& machine) const {
    const Index channels = products_.channels;
    const Index copies = std::max<Index>(products_.channels_per_input, 1);
    const std::vector<float> zeros(
        arithmetic_.path.multiplies_padding ? std::max(channels, products_.depth) : 0);
    std::vector<DotProducts::Tap> taps;
    std::vector<const float*> inputs(products_.tap_count());
    std::vector<double> totals(shared.is_native ? 0 : padded_channels_);
    std::vector<double> overflows(totals.size());
    simd::DatapathJob job{
        .arithmetic = arithmetic_,
        .order = shared.order,
        .places = places_.data(),
        .taps = inputs.data(),
        .is_depthwise = products_.is_depthwise(),
        .channels = channels,
        .weights = shared.weights.data(),
        .weight_stride = arithmetic_.types.weight == DType::Unknown ? 0 : padded_channels_,
        .output_bias = bias_for(SumPath::Bias::after_rounding, shared.biases.floats),
        .first_bias = bias_for(SumPath::Bias::first, shared.biases.doubles),
        .last_bias = bias_for(SumPath::Bias::last, shared.biases.doubles),
        .totals = totals.data(),
        .overflows = overflows.data()};
    Index overflowed = 0;
    for (const Index row : rows) {
      products_.find_taps(row, taps);
      Index inside = 0;
      for (Index i : range(std::ssize(taps))) {
        const bool is_inside = taps[i].input != DotProducts::in_padding;
        inputs[i] = is_inside       ? shared.input + taps[i].input * copies
                    : zeros.empty() ? nullptr
                                    : zeros.data();
        inside += is_inside ? 1 : 0;
      }
      if (shared.is_native)
        job.output = shared.output + row * channels * element_size(arithmetic_.types.output);
      machine.routines.sum_on_datapath(job);
      for (Index c : range(shared.is_native ? 0 : channels)) {
        const auto bias =
            bias_ == Product::absent ? std::nullopt : std::optional(shared.biases.doubles[c]);
        const auto [total, has_overflowed] = arithmetic_.narrowed({totals[c], overflows[c] != 0});
        arithmetic_.store(shared.output, row * channels + c,
                          products_.operation == Operation::mean
                              ? arithmetic_.mean(total, inside, output_zp_)
                              : arithmetic_.output(total, bias));
        overflowed += has_overflowed ? 1 : 0;
      }
    }
    return overflowed;
  }

  bool is_transposed_;
  DotProducts products_;
  const DatapathSum& arithmetic_;
  const LanePlan& plan_;
  std::vector<ValueId> inputs_;
  ValueId output_;
  Index padded_channels_;
  bool is_native_;
  std::vector<simd::DatapathJob::Place> places_;
  std::unique_ptr<const LaneProduct> tiles_;  ///< for a product that they can take
  int bias_ = Product::absent;
  Index bias_count_ = 1;
  double input_zp_ = 0;
  double weight_zp_ = 0;
  double output_zp_ = 0;
};

class FlushingKernel final : public Kernel {
 public:
  FlushingKernel(const Region& region, const Node& node, std::unique_ptr<const Kernel> kernel,
                 SumPath::Flush flush)
      : region_(region), node_(node), kernel_(std::move(kernel)), flush_(flush) {}

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    const auto tensor = [&](ValueId id) {
      return Tensor::borrow(region_.values[id].type, addresses[id]);
    };
    const auto needs_flushing = [&](ValueId id) { return has_flushable_subnormal(tensor(id)); };
    if ((flush_.inputs && std::ranges::any_of(node_.inputs, needs_flushing)) ||
        !kernel_->run(addresses, machine))
      return false;
    if (flush_.output) flush_subnormals(tensor(node_.outputs.front()));
    return true;
  }

 private:
  const Region& region_;
  const Node& node_;
  std::unique_ptr<const Kernel> kernel_;
  SumPath::Flush flush_;
};

}  // namespace

std::unique_ptr<const Kernel> make_datapath_sum(const RegionView& view, const Node& node,
                                                const SumRecipe& recipe) {
  const SumTypes& types = recipe.arithmetic.types;
  // It holds operands as floats, and the offsets of terms in 32 bits.
  const bool is_huge = recipe.products.depth * recipe.products.input_step > INT32_MAX;
  if (is_block_scaled(types.input) || is_block_scaled(types.weight) || is_huge ||
      types.input == DType::Int32)
    return nullptr;
  return std::make_unique<DatapathKernel>(view, node, recipe);
}

std::unique_ptr<const Kernel> make_flushing(const RegionView& view, const Node& node,
                                            std::unique_ptr<const Kernel> kernel,
                                            SumPath::Flush flush) {
  if (!kernel) return nullptr;
  return std::make_unique<FlushingKernel>(view.region, node, std::move(kernel), flush);
}

}  // namespace tosaref::kernels
