#pragma once

// The parts of an operator's page that come from its code.

#include <string>
#include <vector>

#include "core/op.h"
#include "core/rule.h"

namespace tosaref::manual {

std::string arguments_section(Op op);
std::string types_section(Op op);
std::string rules_section(Op op);
std::string rule_item(const Rule& rule, const std::string& name);

/// Takes the lines of an example, and returns them with the results filled in.
std::vector<std::string> worked_example(Op op, std::vector<std::string> lines);

/// Aligned, so that it reads as well in a terminal. The first row is the heading.
std::string table(const std::vector<std::vector<std::string>>& rows);

/// A list item, in lines of at most 100 characters.
std::string item(const std::string& text);

}  // namespace tosaref::manual
