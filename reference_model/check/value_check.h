#pragma once

#include <optional>

#include "core/diagnostic.h"
#include "reference_model/check/dataflow.h"
#include "reference_model/options.h"

namespace tosaref {

/// The first rule that a value breaks by itself, whatever operator uses it.
std::optional<Diagnostic> check_value(const Value& value, Source source, const Options& options);

/// Whether operators' rules can still be applied to a value with this fault.
bool leaves_value_usable(const Diagnostic& fault);

}  // namespace tosaref
