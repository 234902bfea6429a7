// What the analysis carries from one iteration of a loop to the next, and from run to run.
#pragma once

#include "analysis/ranges/ranges.h"
#include "reference_model/check/variables.h"

namespace tosaref {

struct VariableState {
  Ranges contents;
  // The opposites of a VariableStatus, each true if it may be so.
  bool may_be_unwritten = true;
  bool may_not_exist = true;
  bool may_be_unseen = true;
  bool may_be_seen = true;
};

struct State {
  /// Before the first run.
  static State at_start(const Variables& declared);
  /// Any state at all.
  static State unknown(const Variables& declared);

  void begin_run(const Variables& declared);

  std::vector<VariableState> variables;
  std::vector<Ranges> list;  ///< the inputs or the outputs of a region
};

/// Covers both.
State operator|(State a, const State& b);
bool covers(const State& outer, const State& inner);

/// Widening: covers both, and moves each growing bound out to a power of two, so that loops end.
/// `round` counts its states. `types` are those of the variables, and then of the list.
State widened(const State& before, const State& after, const std::vector<DType>& types,
              Index round);

}  // namespace tosaref
