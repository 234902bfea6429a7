#include "schema/report/report.h"

#include "schema/json.h"

namespace tosaref {
namespace {

Json json_of(const Diagnostic& diagnostic) {
  Json json{{"verdict", to_string(diagnostic.verdict)}, {"rule", diagnostic.rule}};
  if (!diagnostic.file.empty()) json["file"] = diagnostic.file;
  if (const auto& site = diagnostic.site) {
    json["operator"] = to_string(site->op);
    json["node"] = site->node;
    json["region"] = site->region;
  }
  if (!diagnostic.location().empty()) json["location"] = diagnostic.location();
  if (!diagnostic.tensor.empty()) json["tensor"] = diagnostic.tensor;
  if (diagnostic.element) json["element"] = std::vector<Index>(*diagnostic.element);
  json["found"] = diagnostic.found;
  json["expected"] = diagnostic.expected;
  return json;
}

}  // namespace

std::string report_json(const std::vector<Diagnostic>& diagnostics) {
  const Verdict verdict = verdict_of(diagnostics);
  Json report{{"format", "tosaref-report"},
              {"version", 1},
              {"verdict", to_string(verdict)},
              {"exit_code", static_cast<int>(verdict)},
              {"diagnostics", Json::array()}};
  for (const Diagnostic& each : diagnostics) report["diagnostics"].push_back(json_of(each));
  return indented_json(report);
}

}  // namespace tosaref
