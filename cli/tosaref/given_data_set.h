// A graph with its samples, as `run`, `stats` and `prove` take them.
#pragma once

#include "cli/tosaref/inputs.h"

namespace tosaref::cli {

/// --input, for a command whose last operands are inputs.
FlagGroup sample_flags();

/// --random, --seed and --dynamic_size, with a command's own flags for random inputs.
FlagGroup random_flags(std::vector<Flag> own = {});

class GivenDataSet {
 public:
  /// `inputs` are NAME=PATH or plain paths. Without any, the samples are random.
  GivenDataSet(const Flags& flags, const Model& model, std::span<const std::string> inputs);

  /// Warns of input files that hold unsigned integers where the graph reads signed ones.
  void warn_of_signs() const;

  DataSetRun run;

 private:
  const Model& model_;
  std::optional<TemporaryFolder> made_;
};

/// The operands of `run` and `stats`: a graph or a descriptor, and then any inputs.
struct GivenModel {
  Model model;
  /// For a GivenDataSet. Those of a descriptor, unless others or random ones are asked for.
  Words inputs;
  std::vector<Path> files;  ///< that the model has come from
};

GivenModel model_from(const Flags& flags, const Words& operands, const FlagGroup& random,
                      Options options);

}  // namespace tosaref::cli
