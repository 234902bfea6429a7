#include "analysis/prove/samples.h"

namespace tosaref {

SampleFindings examine_samples(const Model& model, Batch batch, ProofOptions& options) {
  batch.on_unwritten_read = {};
  if (options.zeroes_variables) batch.on_unwritten_read = [](const Value& /*variable*/) {};
  const auto suspect = [&](Index sample) {
    for (const Tensor& input : batch.read(sample)) options.suspect.push_back(input.copy());
  };
  try {
    Stats stats = measure_stats(model, batch, {.measures_values = false});
    const auto [bits, sample] = stats.widest_sum;
    if (options.accumulator_bits > 0 && bits > options.accumulator_bits) suspect(sample);
    return {std::move(stats)};
  } catch (const SampleFailure& failure) {
    if (failure.verdict() != Verdict::unpredictable) throw;
    suspect(failure.sample);
    return {.unpredictable = failure};
  }
}

}  // namespace tosaref
