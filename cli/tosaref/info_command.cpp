#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "conformance/coverage.h"
#include "reference_model/check/check.h"
#include "schema/descriptor/descriptor.h"
#include "schema/graph/file.h"

namespace tosaref::cli {
namespace {

constexpr const char* info_help = R"(Usage: tosaref info GRAPH

Prints a graph's inputs, outputs and operators, and the version, profile, extensions and level
that it needs.
GRAPH is a .tosa file, a JSON graph or a test descriptor. A graph that breaks a rule at every level
is described too; the broken rules follow, and set the exit code.
)";

/// A descriptor stands for the graph that it names.
Path graph_path(const Path& given, const Limits& limits) {
  Path path = given;
  attempt([&] {
    const std::string named = read_descriptor(given, limits).tosa_file;
    if (!named.empty()) path = given.parent_path() / named;
  });
  return path;
}

void print_values(std::string_view title, const std::vector<const Value*>& values) {
  if (!values.empty()) fmt::print("\n{}\n", title);
  std::size_t width = 24;
  for (const Value* value : values) width = std::max(width, declaration_text(*value).size());
  for (const Value* value : values)
    fmt::print("  {:{}} {}\n", declaration_text(*value), width, printable(value->name));
}

void print_operator_counts(const Graph& graph) {
  std::map<std::string_view, Index> counts;
  for (const Region& region : graph.regions) {
    for (const Node& node : region.nodes) ++counts[to_string(node.op)];
  }
  std::vector<std::pair<std::string_view, Index>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  fmt::print("\nOperators\n");
  for (const auto& [name, count] : rows) fmt::print("  {:24} {}\n", name, count);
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

}  // namespace

int info_command(const Words& words) {
  const Flags flags(info_help,
                    {{"Other",
                      {{"custom_op_lib_path", "FILE", "A plug-in that implements CUSTOM operators"},
                       {"tensors", "", "Also list every tensor that the main region computes"}}},
                     limit_flags()},
                    words);
  if (flags.answer_help()) return 0;
  Options options = options_from(flags);
  const Path path = graph_path(flags.operands(1, 1, "one graph").front(), options.limits);
  const Graph graph = read_graph(path);

  const CheckedGraph at_8k = check_graph(graph, options);
  options.level = level_none;
  const CheckedGraph at_none = check_graph(graph, options);
  const bool fits_8k = at_8k.diagnostics.size() == at_none.diagnostics.size() &&
                       at_8k.deepest_nesting <= level_8k.max_nesting;
  fmt::print("Declares    TOSA {}\n", to_string(graph.version));
  if (at_none.has_all_rows()) {
    print_needs(fits_8k ? at_8k : at_none);
  } else {
    fmt::print("Needs       unknown, because of the faults below\n");
  }
  if (!graph.regions.empty()) {
    const Region& main = at_none.graph.regions.front();
    print_values("Inputs", values_of(main, main.inputs));
    print_values("Outputs", values_of(main, main.outputs));
    if (flags.is_on("tensors")) print_values("Tensors", computed_values(main));
  }
  print_values("Variables", at_none.variables.all);
  print_operator_counts(graph);
  std::fflush(stdout);
  return conclude(at_none.diagnostics);
}

}  // namespace tosaref::cli
