// What a data set shows of each layer of a graph.
#pragma once

#include "analysis/stats/float_twin.h"
#include "reference_model/batch.h"

namespace tosaref {

struct StatsOptions {
  std::optional<Model> against;                ///< from float_model()
  std::map<std::string, double> input_scales;  ///< by name; the others are fitted
  bool measures_values = true;                 ///< if not, only the accumulators
};

/// Of one node, over all the times that it has run.
struct LayerStats {
  Index runs = 0;
  double macs = 0;
  double weight_bytes = 0;  ///< once
  double input_bytes = 0;
  double output_bytes = 0;
  double live_bytes = 0;  ///< the most, in the main region
  Distribution values;    ///< of its first output
  Interval sums;          ///< what its integer accumulator has held
  SignalToNoise noise;
};

struct Stats {
  Index samples = 0;
  /// The first sample in which an integer sum needs the most bits.
  struct {
    int bits = 0;
    Index sample = 0;
    std::vector<Tensor> inputs;
  } widest_sum;
  Overflows overflows;
  /// With the shapes of the first sample.
  std::shared_ptr<const CheckedGraph> checked;
  std::vector<std::vector<LayerStats>> layers;  ///< by region and node
  std::shared_ptr<const FloatTwin> twin;        ///< null without a float graph
};

/// The graph that a model with these options is measured against. No device need run it.
Model float_model(Graph graph, Options options);

/// Without a float graph, a model with a datapath is measured against its own graph without one.
/// The model needs Options::single_step. Throws a SampleFailure unless every sample is valid.
Stats measure_stats(const Model& model, Batch batch, const StatsOptions& options);

}  // namespace tosaref
