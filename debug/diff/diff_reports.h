#pragma once

#include "debug/diff/diff.h"

namespace tosaref {

/// The divergences, the first at the top, and then a table of the tensors that are not equal, or
/// with `lists_all` of each.
std::string diff_text(const Diff& diff, bool lists_all);

std::string diff_json(const Diff& diff);

/// One self-contained page.
std::string diff_html(const Diff& diff, const std::string& title);

/// Node data for Model Explorer, under the identifiers of its TOSA adapter.
std::string diff_overlay(const Diff& diff);

}  // namespace tosaref
