// Samples that follow each other, for streaming and for decoding.
#pragma once

#include "cli/flags.h"
#include "reference_model/files/data_set.h"

namespace tosaref::cli {

FlagGroup sequence_flags();

/// Those of --ofm_name, and then any others that are fed back. Empty means the graph's.
std::vector<std::string> outputs_to_compute(const Flags& flags, const Graph& graph);

/// Sets what those flags say.
void set_sequence(const Flags& flags, const Model& model, DataSetRun& run);

bool is_fed_back(const DataSetRun& run, Index input);

/// The first value of an input that is fed back: the one given, or else zeros, written to `spare`.
SampleSource first_value(const Value& input, const std::vector<Path>& given, const Path& spare);

}  // namespace tosaref::cli
