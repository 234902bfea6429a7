#pragma once

#include "conformance/report/results.h"

namespace tosaref {

std::string junit_xml(const Results& results);

/// One page that needs no other file.
std::string report_html(const Results& results);

}  // namespace tosaref
