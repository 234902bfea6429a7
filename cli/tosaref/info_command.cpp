#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/inputs.h"
#include "conformance/coverage.h"
#include "reference_model/check/check.h"
#include "schema/json.h"
#include "schema/report/report.h"

namespace tosaref::cli {
namespace {

constexpr const char* info_help = R"(Usage: tosaref info GRAPH

Prints a graph's inputs, outputs and operators, and the version, profile, extensions and level
that it needs.
GRAPH is a .tosa, .json or .mlir file, or a test descriptor. A graph that breaks a rule at every level
is described too; the broken rules follow, and set the exit code.
)";

Json values_json(const std::vector<const Value*>& values) {
  Json list = Json::array();
  for (const Value* value : values) {
    list.push_back(
        {{"name", value->name},
         {"type", to_string(value->declared_dtype())},
         {"shape", value->is_unranked ? Json() : Json(std::vector<Index>(value->type.shape))}});
  }
  return list;
}

/// The most frequent first.
std::vector<std::pair<std::string_view, Index>> operator_counts(const Graph& graph) {
  std::map<std::string_view, Index> counts;
  for (const Region& region : graph.regions) {
    for (const Node& node : region.nodes) ++counts[to_string(node.op)];
  }
  std::vector<std::pair<std::string_view, Index>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return rows;
}

std::set<std::string> removed_uses(const CheckedGraph& checked) {
  std::set<std::string> uses;
  for (const Region& region : checked.graph.regions) {
    for (Index id : range(std::ssize(region.nodes))) {
      const Op op = region.nodes[id].op;
      const TypeRow& row = *checked.regions[checked.index_of(region)].nodes[id].row;
      if (!row.versions.is_removed()) continue;
      uses.insert(find_operator(op)->versions.is_removed()
                      ? std::string(to_string(op))
                      : fmt::format("{} on {}", op, row_label(row)));
    }
  }
  return uses;
}

void print_needs(const CheckedGraph& checked) {
  const std::vector<std::string> profiles = names_of(checked.needs & any_profile);
  const std::vector<std::string> extensions = names_of(checked.needs & all_extensions);
  fmt::print("Needs       TOSA {}\n",
             to_string(needs_draft(checked.needs) ? draft_version : Version{}));
  fmt::print("Profile     {}\n", profiles.empty() ? to_string(any_profile)
                                                  : fmt::to_string(fmt::join(profiles, " and ")));
  fmt::print("Extensions  {}\n",
             extensions.empty() ? "none" : fmt::to_string(fmt::join(extensions, ", ")));
  fmt::print("Level       {}\n", checked.level().name);
  for (const std::string& each : removed_uses(checked))
    fmt::print("Removed     {}, which the draft no longer has\n", each);
}

void print_values(std::string_view title, const std::vector<const Value*>& values) {
  if (!values.empty()) fmt::print("\n{}\n", title);
  std::size_t width = 24;
  for (const Value* value : values) width = std::max(width, declaration_text(*value).size());
  for (const Value* value : values)
    fmt::print("  {:{}} {}\n", declaration_text(*value), width, printable(value->name));
}

/// What is printed, in either form.
struct Description {
  const CheckedGraph& checked;          ///< at the level NONE
  const CheckedGraph* at_lowest_level;  ///< null if faults hide what the graph needs
  std::vector<std::pair<std::string_view, std::vector<const Value*>>> lists;
};

void print_text(const Description& description) {
  const Graph& graph = description.checked.graph;
  fmt::print("Declares    TOSA {}\n", to_string(graph.version));
  if (description.at_lowest_level != nullptr) {
    print_needs(*description.at_lowest_level);
  } else {
    fmt::print("Needs       unknown, because of the faults below\n");
  }
  for (const auto& [title, values] : description.lists) print_values(title, values);
  fmt::print("\nOperators\n");
  for (const auto& [name, count] : operator_counts(graph)) fmt::print("  {:24} {}\n", name, count);
}

Json description_json(const Description& description) {
  const Graph& graph = description.checked.graph;
  Json json{{"format", "tosaref-info"},
            {"version", 1},
            {"declares", to_string(graph.version)},
            {"needs", nullptr}};
  if (const CheckedGraph* checked = description.at_lowest_level) {
    json["needs"] = {
        {"version", to_string(needs_draft(checked->needs) ? draft_version : Version{})},
        {"profiles", names_of(checked->needs & any_profile)},
        {"extensions", names_of(checked->needs & all_extensions)},
        {"level", checked->level().name},
        {"removed", removed_uses(*checked)}};
  }
  for (const auto& [title, values] : description.lists)
    json[lower_case(title)] = values_json(values);
  json["operators"] = Json::object();
  for (const auto& [name, count] : operator_counts(graph)) json["operators"][name] = count;
  json["diagnostics"] = Json::parse(report_json(description.checked.diagnostics))["diagnostics"];
  return json;
}

}  // namespace

int info_command(const Words& words) {
  const Flags flags(info_help,
                    {{"Other",
                      {{"custom_op_lib_path", "FILE", "A plug-in that implements CUSTOM operators"},
                       {"json", "", "Print JSON"},
                       {"tensors", "", "Also list every tensor that the main region computes"}}},
                     graph_flags(),
                     limit_flags()},
                    words);
  if (flags.answer_help()) return 0;
  Options options = options_from(flags);
  const Graph graph = GivenGraph(flags.operands(1, 1, "one graph").front(), options).graph;

  const CheckedGraph at_8k = check_graph(graph, options);
  options.level = level_none;
  const CheckedGraph at_none = check_graph(graph, options);
  const bool fits_8k = at_8k.diagnostics.size() == at_none.diagnostics.size() &&
                       at_8k.deepest_nesting <= level_8k.max_nesting;
  Description description{at_none, !at_none.has_all_rows() ? nullptr : fits_8k ? &at_8k : &at_none};
  if (!graph.regions.empty()) {
    const Region& main = at_none.graph.regions.front();
    description.lists = {{"Inputs", values_of(main, main.inputs)},
                         {"Outputs", values_of(main, main.outputs)}};
    if (flags.is_on("tensors")) description.lists.emplace_back("Tensors", computed_values(main));
  }
  description.lists.emplace_back("Variables", at_none.variables.all);
  if (flags.is_on("json")) {
    fmt::print("{}", indented_json(description_json(description)));
  } else {
    print_text(description);
  }
  std::fflush(stdout);
  return conclude(at_none.diagnostics);
}

}  // namespace tosaref::cli
