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

/// Refuses the flags for random inputs, if there are inputs.
void refuse_random_flags(const Flags& flags, const FlagGroup& random,
                         std::span<const std::string> inputs);

/// The model of a graph that is no descriptor. `advice` says what else takes one.
Model model_without_descriptor(const Flags& flags, const std::string& word, Options options,
                               std::string_view advice = "");

}  // namespace tosaref::cli
