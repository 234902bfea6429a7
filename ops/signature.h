#pragma once

// The checks that every operator gets from its signature.

#include "ops/operator.h"

namespace tosaref {

/// Checks the operands and attributes against the signature, and sets `op.needs`. Returns their
/// type row, or null if they do not match well enough for the operator's own rules to be applied.
const TypeRow* check_signature(Check& op);

/// Applies the operator's own rules, and compares the shapes that they give with the outputs'.
/// Returns them if they agree.
Shapes check_rules(Check& op);

/// Reports what the node needs and the device lacks.
void check_offered(Check& op, const TypeRow& row, Features offered);

/// Whether an argument that is normally a constant has a value that only a run will bring. The
/// rules must then be applied again in each run.
bool has_run_time_constants(const Arguments& op);

/// Those that a signature can imply.
std::vector<Rule> signature_rules();

/// All the rules of an operator: those of its signature, then its own.
std::vector<Rule> rules_of(const Operator& definition);

}  // namespace tosaref
