// Finds out which datapath a black box has.
#pragma once

#include "core/datapath.h"
#include "core/selection.h"
#include "search/probe/specimen.h"

namespace tosaref {

struct ProbedRow {
  enum Outcome {
    as_usual,  ///< tosaref's own arithmetic fits
    fits,
    none_fits,
    no_answer,
  };

  Op op;
  const TypeRow* row;
  Outcome outcome = no_answer;
  Datapath::Sums sums;  ///< if it fits. Of MUL, only the flush counts
  Index checked = 0;    ///< results on fresh data
};

/// `suspects` are tried before any search.
ProbedRow probe_row(const BlackBox& box, Op op, const TypeRow& row,
                    const std::vector<SumPath>& suspects, std::uint64_t seed,
                    const Watchdog& watchdog = {});

struct ProbeOptions {
  Selection selection;
  std::uint64_t seed = 1;
  Watchdog watchdog;
  std::function<void(const ProbedRow&, Index total)> on_row;
};

/// Every selected row of the operators with sums, and how MUL treats subnormals.
Datapath probe(const BlackBox& box, const ProbeOptions& options);

}  // namespace tosaref
