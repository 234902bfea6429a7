// Which tensor of a float graph is the counterpart of each tensor of a quantized one.
#pragma once

#include <map>

#include "analysis/stats/noise.h"
#include "analysis/stats/scales.h"
#include "reference_model/session.h"

namespace tosaref {

/// One of the two graphs. Only its main region is paired.
struct PairedGraph {
  explicit PairedGraph(const CheckedGraph& graph);

  /// Whether the tensor can have a counterpart: it is a layer's result, and no sum on the way to
  /// one, or a mere copy.
  [[nodiscard]] bool is_comparable(ValueId id) const;
  [[nodiscard]] SignalToNoise::Fit fit_for(ValueId id) const;

  const Region& region;
  const CheckedRegion& checked;
  const Dataflow& flow;
  std::vector<TensorFacts> facts;
};

struct Excerpts {
  /// By ValueId: some elements of each tensor in one run, without their zero point. Tensors of one
  /// size give the same elements.
  std::vector<std::vector<double>> tensors;
  std::map<NodeId, std::vector<ChannelExcerpt>> channels;  ///< of each convolution
};

Excerpts excerpts_of(const PairedGraph& graph, Session& session, std::span<const Tensor> inputs);

struct Counterpart {
  enum Evidence { by_name, by_location, by_structure };

  ValueId id;
  Evidence evidence;
  double decibels;  ///< of the excerpts
};

/// The structure narrows the choice to a few tensors, and the values decide among those.
class Pairing {
 public:
  /// The excerpts are needed here only for their weights.
  Pairing(const PairedGraph& ours, Excerpts excerpts, const PairedGraph& floats,
          const Excerpts& theirs);

  /// By the ValueId of ours.
  [[nodiscard]] std::map<ValueId, Counterpart> choose(const Excerpts& theirs) const;

  /// By the ValueId of ours: those that the two graphs imply.
  std::map<ValueId, double> scales;

 private:
  struct Choice {
    std::vector<Counterpart> candidates;
    bool is_one_layer = true;  ///< they all come from one operator, before and after its activation
  };

  const PairedGraph& ours_;
  Excerpts excerpts_;
  std::map<ValueId, Choice> choices_;
};

}  // namespace tosaref
