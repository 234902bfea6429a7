// The float graph that `stats` measures a quantized one against.
#pragma once

#include "analysis/stats/pairing.h"

namespace tosaref {

class FloatTwin {
 public:
  /// Pairs the tensors on the first sample, and finds the scales of the inputs that `scales` lacks.
  /// The models have a step for each node, and `ours` has the sample's shapes.
  FloatTwin(const Model& ours, const CheckedGraph& checked, const Model& floats,
            std::span<const Tensor> first_sample, const std::map<std::string, double>& scales,
            const Watchdog& watchdog);

  /// For the same graph in other arithmetic, where each tensor is its own counterpart.
  FloatTwin(const CheckedGraph& checked, const Model& usual);

  [[nodiscard]] Session new_session() const;

  /// Runs the float graph on one of our samples. By the ValueId of ours, it gives each counterpart.
  [[nodiscard]] std::map<ValueId, Tensor> counterparts_in(Session& session,
                                                          std::span<const Tensor> sample) const;

  /// What is left to fit, once a tensor is multiplied by known_scale().
  [[nodiscard]] SignalToNoise::Fit fit_for(ValueId id) const;
  [[nodiscard]] double known_scale(ValueId id) const;

  struct InputScale {
    enum Source { given, implied, fitted };

    Index input;
    double scale;
    Source source;
  };

  const PairedGraph ours;
  bool is_same_graph = false;
  std::map<ValueId, Counterpart> pairs;
  /// Of each integer input that is a float there.
  std::vector<InputScale> input_scales;

  [[nodiscard]] const Region& float_region() const { return floats_.region; }

 private:
  void match_inputs(const std::map<std::string, double>& scales);
  [[nodiscard]] std::vector<Tensor> float_inputs(std::span<const Tensor> sample) const;

  std::map<ValueId, double> scales_;
  Model model_;
  CheckedGraph checked_;
  PairedGraph floats_;
};

}  // namespace tosaref
