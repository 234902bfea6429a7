#include "analysis/prove/samples.h"

namespace tosaref {

SampleFindings examine_samples(const Model& model, Batch batch, ProofOptions& options) {
  batch.on_unwritten_read = {};
  if (options.zeroes_variables) batch.on_unwritten_read = [](const Value& /*variable*/) {};
  try {
    Stats stats = measure_stats(model, batch, {.measures_values = false});
    if (options.accumulator_bits > 0 && stats.widest_sum.bits > options.accumulator_bits)
      options.suspect = stats.widest_sum.inputs;
    return {std::move(stats)};
  } catch (const SampleFailure& failure) {
    if (failure.verdict() != Verdict::unpredictable) throw;
    for (const Tensor& input : batch.read(failure.sample)) options.suspect.push_back(input.copy());
    return {.unpredictable = failure};
  }
}

}  // namespace tosaref
