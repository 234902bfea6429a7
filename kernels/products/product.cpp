// The convolutions and the matrix products, with a RESCALE and a CLAMP that follow them.

#include <algorithm>
#include <atomic>

#include "kernels/machine.h"
#include "kernels/makers.h"
#include "kernels/products/product_job.h"
#include "kernels/products/running.h"
#include "kernels/products/weight_store.h"
#include "kernels/scales.h"
#include "quant/element.h"

namespace tosaref::kernels {
namespace {

using simd::ProductJob;

class ProductKernel final : public LaneProduct {
 public:
  ProductKernel(const RegionView& view, const Node& node, Product product)
      : product_(std::move(product)),
        job_(product_job(view, node, product_)),
        inputs_(node.inputs),
        output_(node.outputs.front()),
        store_(view.weight_store) {
    if (has_one_panel_form()) constant_weights_ = view.origins[inputs_[product_.weight]];
  }

  [[nodiscard]] bool is_possible() const { return is_within_reach(job_, product_); }

  /// Takes over a node that reads the output so far, if it can.
  bool append(const RegionView& view, const Node& node) {
    if (node.inputs.front() != output_) return false;
    output_ = node.outputs.front();
    if (node.op == Op::RESCALE) return append_rescale(view, node);
    return node.op == Op::CLAMP ? append_clamp(node) : only_renames(node.op);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    return run_in(addresses, machine, nullptr);
  }

  [[nodiscard]] bool run_in_lanes(Addresses addresses, Machine& machine,
                                  const simd::LaneOrder& order) const override {
    return run_in(addresses, machine, &order);
  }

  [[nodiscard]] bool fetches_itself(ValueId input) const override {
    return constant_weights_ != nullptr && input == inputs_[product_.weight] &&
           std::ranges::count(inputs_, input) == 1;
  }

 private:
  [[nodiscard]] bool run_in(Addresses addresses, Machine& machine,
                            const simd::LaneOrder* order) const {
    const auto operand = [&](int position) {
      return position == Product::absent ? nullptr : addresses[inputs_[position]];
    };

    ProductJob job = job_;
    job.input = operand(0);
    job.input_scales = operand(product_.input_scale);
    job.weight_scales = operand(product_.weight_scale);
    job.order = order;
    const bool adds_bias =
        order == nullptr || (order->first_bias == nullptr && order->last_bias == nullptr);
    job.epilogue.bias = adds_bias ? operand(product_.bias) : nullptr;
    job.output = addresses[output_];
    job.kept = kept_panels(job, machine);
    if (job.kept == nullptr) {
      job.weights = constant_weights_ != nullptr ? constant_weights_->elements().data()
                                                 : operand(product_.weight);
    }
    if (product_.is_depthwise()) return run_depthwise(job, machine);
    if (is_transposed()) return run_transposed(job, machine);
    return matrices_of(product_) > 1 ? run_matrices(job, product_.batches, machine)
                                     : run_dense(job, machine);
  }

  bool append_rescale(const RegionView& view, const Node& node) {
    simd::Epilogue& epilogue = job_.epilogue;
    const auto rescale = std::get<Rescale>(view.view_of(node));
    if (epilogue.clamps || rescale.rounding == Rounding::INEXACT_ROUND ||
        (rescale.channels.size() > 1 && view.input(node, 0).shape.back() != job_.columns)) {
      return false;
    }
    scales_ = Scales(rescale, view.input(node, 0).dtype, job_.columns);
    epilogue.output_type = view.output(node).dtype;
    epilogue.multipliers = scales_.multipliers.data();
    epilogue.shifts = scales_.shifts.data();
    epilogue.double_round = rescale.rounding == Rounding::DOUBLE_ROUND;
    epilogue.output_zp = scales_.output_zp;
    epilogue.clamps = true;
    epilogue.low = scales_.low;
    epilogue.high = scales_.high;
    return true;
  }

  bool append_clamp(const Node& node) {
    if (std::exchange(has_clamp_, true)) return false;
    simd::Epilogue& epilogue = job_.epilogue;
    epilogue.clamps = true;
    epilogue.ignores_nan = node.attributes().nan_mode == NanMode::IGNORE;
    epilogue.low = number_at(node.attributes().min_val.data(), epilogue.output_type, 0);
    epilogue.high = number_at(node.attributes().max_val.data(), epilogue.output_type, 0);
    return true;
  }

  /// Null until the weights have been used often enough, and if there is no room for them.
  const simd::KeptPanels* kept_panels(const ProductJob& job, Machine& machine) const {
    if (constant_weights_ != nullptr && kept_ == nullptr)
      kept_ = store_->panels_of(*constant_weights_, job, machine.products_for(job).panel_form(job));
    return kept_;
  }

  [[nodiscard]] bool is_transposed() const {
    return product_.operation == Operation::transposed_convolution;
  }

  [[nodiscard]] bool has_one_panel_form() const {
    return !product_.is_depthwise() && !is_transposed() && matrices_of(product_) == 1 &&
           product_.weight_scale == Product::absent &&
           !(job_.has_columns_last && is_block_scaled(job_.weight_type.dtype));
  }

  Product product_;
  ProductJob job_;
  Scales scales_;
  std::vector<ValueId> inputs_;
  ValueId output_;
  bool has_clamp_ = false;
  WeightStore* store_;
  const Value* constant_weights_ = nullptr;  ///< set if they can be kept
  mutable std::atomic<const simd::KeptPanels*> kept_ = nullptr;
};

}  // namespace

std::unique_ptr<const LaneProduct> make_lane_product(const RegionView& view, const Node& node) {
  auto product = std::get<Product>(view.view_of(node));
  if (product.is_depthwise() || product.operation == Operation::transposed_convolution)
    return nullptr;
  product.accumulator = DType::Fp32;
  auto kernel = std::make_unique<ProductKernel>(view, node, product);
  if (!kernel->is_possible()) return nullptr;
  return kernel;
}

std::unique_ptr<const Kernel> make_product(const RegionView& view, Nodes nodes) {
  const Node& head = view.region.nodes[nodes.front()];
  auto product = std::make_unique<ProductKernel>(view, head, std::get<Product>(view.view_of(head)));
  const auto append = [&](NodeId id) { return product->append(view, view.region.nodes[id]); };
  if (!product->is_possible() || !std::all_of(nodes.begin() + 1, nodes.end(), append))
    return nullptr;
  return product;
}

}  // namespace tosaref::kernels
