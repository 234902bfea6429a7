#include "reference_model/plan/deviation.h"

#include "ops/decode.h"
#include "ops/node_operands.h"
#include "reference_model/plan/datapath_entries.h"
#include "reference_model/plan/replacements.h"

namespace tosaref {
namespace {

constexpr Index most_terms = 1 << 24;
constexpr Rule sum_within_limit{Verdict::not_run, "datapath.length",
                                "at most 16,777,216 terms in a sum that a datapath makes"};

kernels::SumRecipe recipe_for(const SumPath& path, const Arguments& op) {
  const DotProducts products = dot_products_of(op);
  if (products.length() > most_terms)
    fail(sum_within_limit, "{} terms in {}", products.length(), op.node.op);
  Shape sizes = products.window.kernel();
  sizes.push_back(products.depth);
  return {products, {path, sum_types_of(op)}, {path, sizes}};
}

Deviation deviation_of(const Options& options, const Region& region, const Node& node) {
  Deviation deviation{.replacement = replacement_for(options, region, node)};
  if (deviation.replacement != nullptr || !options.datapath) return deviation;
  const NodeOperands operands = NodeOperands::with_constants(region, node);
  if (const SumPath* path = sum_path_for(*options.datapath, operands.arguments()))
    deviation.sums.emplace(recipe_for(*path, operands.arguments()));
  deviation.flush = flush_for(*options.datapath, operands.arguments());
  return deviation;
}

}  // namespace

Deviations plan_deviations(const Options& options, const Region& region) {
  if (options.precise || (!options.datapath && options.replacements.empty())) return {};
  Deviations deviations(region.nodes.size());
  for (Index id : range(std::ssize(region.nodes))) {
    Deviation deviation = deviation_of(options, region, region.nodes[id]);
    if (deviation.sums || deviation.replacement != nullptr || deviation.flush != SumPath::Flush{})
      deviations[id] = std::make_unique<const Deviation>(std::move(deviation));
  }
  return deviations;
}

}  // namespace tosaref
