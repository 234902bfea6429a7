#pragma once

#include "conformance/report/results.h"

namespace tosaref {

std::string junit_xml(const Results& results);

/// One page that needs no other file.
std::string report_html(const Results& results);

inline constexpr std::string_view results_file = "results.json";
inline constexpr std::string_view junit_file = "junit.xml";
inline constexpr std::string_view page_file = "report.html";
inline constexpr std::string_view journal_file = "journal.jsonl";

/// Writes the first three of those.
void write_reports(const Path& folder, const Results& results);

}  // namespace tosaref
