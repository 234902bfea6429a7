#pragma once

#include "analysis/prove/samples.h"
#include "analysis/report/layer_report.h"
#include "analysis/stats/stats.h"

namespace tosaref {

/// `test` is where a counterexample is, if it is saved.
LayerReport proof_report(const Proof& proof, const SampleFindings& findings,
                         const std::string& test);

LayerReport stats_report(const Stats& stats, const Watchdog& watchdog = {});

/// The widths of an integer accumulator: proven enough, and reached. Either may be empty.
void add_widths(Json& layer, const Interval& proven, const Interval& reached);
LayerReport::Plot width_plot();

}  // namespace tosaref
