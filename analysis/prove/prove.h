// Whether any input can make a graph's result unpredictable.
#pragma once

#include <map>

#include "analysis/prove/trial_runs.h"
#include "analysis/ranges/range_analysis.h"
#include "core/settings.h"
#include "reference_model/test_case.h"

namespace tosaref {

struct ProofOptions {
  /// By the input's name. The others range over their type.
  std::map<std::string, Interval> ranges;
  int accumulator_bits = 0;
  bool zeroes_variables = false;  ///< those without an initial value start as zeros
  double seconds = 10;            ///< for the search
  std::uint64_t seed = 1;
  std::vector<Tensor> suspect;  ///< inputs to try first
  Watchdog watchdog;
  std::function<void()> on_search;  ///< before each run that it makes
};

/// From accumulator_bits, zero_variables, seconds and seed.
ProofOptions proof_options_from(const Settings& settings);

struct Counterexample {
  /// If it takes several runs, the graph's variables start as the earlier ones leave them.
  TestCase test;
  Index runs = 1;
  std::vector<Diagnostic> diagnostics;
};

struct Proof {
  enum Verdict { proven, refuted, undecided };

  /// What became of a condition that the ranges left open.
  struct Settlement : Doubt {
    double inputs_tried = 0;  ///< if it holds for all of them, their number
    double nearest_margin = unbounded;

    [[nodiscard]] bool is_open() const { return inputs_tried == 0; }
  };

  [[nodiscard]] Verdict verdict() const;

  std::shared_ptr<const CheckedGraph> checked;
  std::vector<Interval> inputs;
  int accumulator_bits;
  GraphBounds bounds;
  std::vector<Settlement> doubts;
  std::optional<Counterexample> counterexample;
};

/// The graph's shapes must be resolved. Throws a Failure if it is in error.
Proof prove(Graph graph, const Options& model_options, const ProofOptions& options);

}  // namespace tosaref
