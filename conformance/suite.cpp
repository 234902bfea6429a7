#include "conformance/suite.h"

#include <mutex>
#include <set>

#include "conformance/coverage.h"
#include "core/planes.h"
#include "core/text.h"
#include "platform/threads.h"
#include "reference_model/check/check.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/session.h"
#include "schema/descriptor/test_meta.h"
#include "schema/json.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

constexpr Rule folder_is_new{Verdict::not_run, "generate.folder",
                             "a folder that is new or empty, so that nothing is overwritten"};
constexpr Rule selects_tests{Verdict::not_run, "generate.selection",
                             "filters that select some test. An operator's page says what its rows "
                             "need. One that the draft has removed must be named in full"};

constexpr std::string_view manifest_format = "tosaref-suite";

/// Besides what is unpredictable, faults that the specification gives no ERROR_IF for.
bool allows_any_answer(const Recipe& recipe) {
  if (!recipe.breaks_rule) return false;

  return recipe.verdict() == Verdict::unpredictable || recipe.rule == &graph_rules::int4_in_range ||
         recipe.rule == &graph_rules::region_name_distinct;
}

/// The check of a broken graph may stop before it finds the type row, so the row's needs are added.
Features needs_of(const Recipe& recipe, const CheckedGraph& checked) {
  const Features needs = checked.needs | implied_by(recipe.needs);
  return (needs & any_profile).empty() ? needs | any_profile : needs;
}

/// Whether the draft opens some of its rows to another profile.
bool gains_a_profile(Op op) {
  return std::ranges::any_of(find_operator(op)->rows,
                             [](const TypeRow& row) { return !row.draft_profile.empty(); });
}

/// What the draft has removed is tested only if a filter spells out its name.
bool is_wanted_if_removed(const Recipe& recipe, const Selection& selection) {
  const auto has_name = [&](const std::string& filter) {
    return lower_case(filter).find(recipe.removed) != std::string::npos;
  };
  return recipe.removed.empty() || std::ranges::any_of(selection.operators, has_name) ||
         std::ranges::any_of(selection.names, has_name);
}

TestMeta meta_of(const Recipe& recipe, const TestCase& test, Features needs) {
  const Region& main = test.graph.regions.front();
  TestMeta meta{.expected_failure = recipe.breaks_rule,
                .needs = needs,
                .operator_name = std::string(to_string(recipe.op))};
  if (recipe.breaks_rule) {
    const std::string rule = full_name(recipe.rule->name, recipe.op);
    meta.expected_failure_desc =
        fmt::format("Breaks {}, which asks for: {}", rule, recipe.rule->expected);
    meta.tags.push_back(std::string(tags::rule_prefix) + rule);
    if (allows_any_answer(recipe)) meta.tags.emplace_back(tags::unpredictable);
  }
  if (needs_draft(needs)) meta.tags.emplace_back(tags::draft);
  for (const Value* output : values_of(main, main.outputs)) meta.outputs.push_back(output->type);
  if (!recipe.breaks_rule && test.states_accuracy)
    meta.compliance = compliance_for(test.graph, test.accuracy);
  return meta;
}

/// Arm's runner knows only valid and erroneous tests of one operator, so the others stand apart.
Path place_of(const Recipe& recipe) {
  const char* group = allows_any_answer(recipe) ? "unpredictable"
                      : recipe.tests_rewrites   ? "rewrites"
                                                : "operators";
  return Path(group) / lower_case(to_string(recipe.op)) / recipe.name;
}

}  // namespace

std::optional<Manifest> read_manifest(const Path& folder) {
  if (!std::filesystem::exists(folder / manifest_file)) return std::nullopt;
  std::optional<Manifest> manifest;
  read_own_json(folder / manifest_file, manifest_format, [&](const Json& json) {
    manifest = {json.at("size"), static_cast<std::uint64_t>(integer_from(json.at("seed"))),
                integer_from(json.at("tests")), json.value("filtered", false)};
  });
  return manifest;
}

SuiteSummary write_suite(const Path& folder, const SuiteOptions& options) {
  namespace fs = std::filesystem;
  const Path target = (fs::absolute(folder) / "").lexically_normal().parent_path();
  const bool exists = fs::exists(target);
  if (!is_vacant(target)) {
    concerning_file(folder, [] { fail(folder_is_new, "it exists, and is not an empty folder"); });
  }

  const Selection& selection = options.selection;
  std::vector<Recipe> recipes = catalogue(options.size);
  std::erase_if(recipes, [&](const Recipe& recipe) {
    return !recipe.suits_any_device || !is_wanted_if_removed(recipe, selection) ||
           !selection.allows_operator(to_string(recipe.op)) ||
           !selection.allows_name(place_of(recipe)) ||
           !selection.allows(
               recipe.needs.without(gains_a_profile(recipe.op) ? any_profile : Features{}));
  });

  const TemporaryFolder unfinished(exists ? target : target.parent_path());
  const Path suite = unfinished.path / "suite";
  std::mutex mutex;
  Index tests = 0;
  std::set<const TypeRow*> rows;
  std::set<std::string> rules;
  platform::for_each_in_parallel(
      std::ssize(recipes), options.jobs, [&](Index item, Index /*worker*/) {
        const Recipe& recipe = recipes[item];
        TestCase test = recipe.with_seed(options.seed);
        const CheckedGraph checked = check_graph(test.graph, {});
        const TypeRow* row = row_under_test(checked, recipe.op);
        Features needs = needs_of(recipe, checked);
        // If the selection lacks the row's usual profile, the test asks for the one that the draft
        // adds.
        if (!selection.allows(needs) && row != nullptr && !row->draft_profile.empty())
          needs = needs.without(any_profile) | row->draft_profile | draft;
        if (needs_draft(needs)) test.graph.version = draft_version;
        if (options.has_draft_tolerances) test.accuracy.add_draft_slack();
        if (selection.allows(needs)) {
          const bool has_result = !recipe.breaks_rule && !is_of(recipe.op, Family::custom);
          write_test(suite / place_of(recipe), test, meta_of(recipe, test, needs),
                     options.with_expected && has_result);

          const std::lock_guard lock(mutex);
          ++tests;
          if (recipe.breaks_rule) {
            rules.insert(full_name(recipe.rule->name, recipe.op));
          } else if (row != nullptr) {
            rows.insert(row);
          }
        }
        if (options.on_progress) options.on_progress(std::ssize(recipes));
      });
  if (tests == 0) fail(selects_tests, "no test is left");

  const Json manifest{{"format", manifest_format},
                      {"version", 1},
                      {"size", options.size == SuiteSize::quick ? "quick" : "full"},
                      {"seed", options.seed},
                      {"tests", tests},
                      {"filtered", selection.is_filtered()}};
  write_file(suite / manifest_file, as_bytes(manifest.dump(2) + "\n"));
  if (exists) {
    // The folder itself stays: it may be a shell's current one, or a mount point.
    for (const Path& entry : std::vector<Path>(fs::directory_iterator(suite), {}))
      fs::rename(entry, target / entry.filename());
  } else {
    fs::rename(suite, target);
  }
  const auto is_removed = [](const TypeRow* row) { return row->versions.is_removed(); };
  return {tests, std::ssize(rows), std::ranges::count_if(rows, is_removed), std::ssize(rules)};
}

}  // namespace tosaref
