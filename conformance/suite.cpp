#include "conformance/suite.h"

#include <mutex>
#include <set>

#include "conformance/coverage.h"
#include "core/parallel.h"
#include "core/planes.h"
#include "core/text.h"
#include "reference_model/checked_graph.h"
#include "reference_model/graph_rules.h"
#include "reference_model/session.h"
#include "schema/graph_file.h"
#include "schema/json.h"
#include "schema/npy.h"
#include "schema/test_meta.h"

namespace tosaref {
namespace {

constexpr Rule folder_is_new{Verdict::not_run, "generate.folder",
                             "a folder that is new or empty, so that nothing is overwritten"};
constexpr Rule selects_tests{
    Verdict::not_run, "generate.selection",
    "filters that select some test. An operator's page says what its rows need"};

constexpr std::string_view manifest_file = "suite.json";
constexpr std::string_view manifest_format = "tosaref-suite";

/// Besides what is unpredictable, faults that the specification gives no ERROR_IF for.
bool allows_any_answer(const Recipe& recipe) {
  if (!recipe.breaks_rule) return false;
  const std::string_view rule = recipe.rule->name;
  return recipe.verdict() == Verdict::unpredictable || rule == graph_rules::int4_in_range.name ||
         rule == graph_rules::region_name_distinct.name;
}

/// A test of another profile's operator can still be refused, so a broken test keeps its row's
/// needs.
Features needs_of(const Recipe& recipe, const CheckedGraph& checked) {
  const Features needs = checked.needs | implied_by(recipe.needs);
  return (needs & any_profile).empty() ? needs | any_profile : needs;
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
  if (!recipe.breaks_rule) meta.compliance = compliance_for(test.graph, test.accuracy);
  return meta;
}

/// Arm's runner knows only valid and erroneous tests, so the unpredictable ones stand apart.
Path place_of(const Recipe& recipe) {
  const char* group = allows_any_answer(recipe) ? "unpredictable" : "operators";
  return Path(group) / lower_case(to_string(recipe.op)) / recipe.name;
}

}  // namespace

std::map<std::string, Compliance> compliance_for(const Graph& graph, const Accuracy& accuracy) {
  const Region& main = graph.regions.front();
  std::map<std::string, Compliance> entries;
  const auto add_scales = [&](const Value& values, const std::string& name) {
    entries[values.name].scale_tensor_name = name;
    entries[values.name].has_blocks = true;
    entries[name] = {{.mode = accuracy.mode, .ulp = 1},
                     DType::Fp8UE8M0,
                     scale_plane(values.type).shape,
                     "",
                     true};
  };
  const std::vector<const Value*> outputs = values_of(main, main.outputs);
  for (const Value* output : outputs) {
    entries[output->name] = {accuracy, value_type(output->type.dtype), output->type.shape};
    if (is_block_scaled(output->type.dtype))
      add_scales(*output, output->name + std::string(scale_suffix));
  }
  if (operator_under_test(graph) == Op::CAST_TO_BLOCK_SCALED && outputs.size() == 2)
    add_scales(*outputs[0], outputs[1]->name);
  return entries;
}

void write_test(const Path& folder, const TestCase& test, const TestMeta& meta,
                bool with_expected) {
  const Region& main = test.graph.regions.front();
  Descriptor files{.tosa_file = "test.tosa",
                   .ifm_name = names_of(values_of(main, main.inputs)),
                   .ofm_name = names_of(values_of(main, main.outputs)),
                   .bounds_file_required = test.accuracy.needs_bounds()};
  OutputFiles written;
  FileNames names;
  for (Index i : range(std::ssize(test.inputs))) {
    add_npy(written,
            folder / files.ifm_file.emplace_back(names.claim(main.values[main.inputs[i]]) + ".npy"),
            test.inputs[i]);
  }
  for (const Value* output : values_of(main, main.outputs))
    files.ofm_file.push_back(names.claim(*output) + ".npy");
  if (with_expected) {
    const std::vector<Tensor> outputs =
        Session(Model(test.graph, test.options), /*threads=*/1).run(test.inputs);
    for (Index i : range(std::ssize(outputs)))
      add_npy(written, folder / expected_folder / files.ofm_file[i], outputs[i]);
  }
  written.add(folder / files.tosa_file, {serialize_graph(test.graph).bytes()});
  written.add(folder / "desc.json", {as_bytes(test_descriptor_json(files, meta))});
  written.commit();
}

std::optional<Manifest> read_manifest(const Path& folder) {
  if (!std::filesystem::exists(folder / manifest_file)) return std::nullopt;
  try {
    const Json json = read_json(folder / manifest_file);
    if (json.at("format") == manifest_format)
      return Manifest{json.at("size"), static_cast<std::uint64_t>(integer_from(json.at("seed"))),
                      integer_from(json.at("tests"))};
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): someone else's file
  }
  return std::nullopt;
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
    return !recipe.suits_any_device || !selection.allows_operator(to_string(recipe.op)) ||
           !selection.allows_name(place_of(recipe)) ||
           !selection.allows(recipe.needs.without(
               recipe.op == Op::GATHER || recipe.op == Op::SCATTER ? any_profile : Features{}));
  });

  const TemporaryFolder unfinished(exists ? target : target.parent_path());
  const Path suite = unfinished.path / "suite";
  std::mutex mutex;
  Index tests = 0;
  std::set<const TypeRow*> rows;
  std::set<std::string> rules;
  for_each_in_parallel(std::ssize(recipes), options.jobs, [&](Index item, Index /*worker*/) {
    const Recipe& recipe = recipes[item];
    TestCase test = recipe.with_seed(options.seed);
    const CheckedGraph checked(test.graph, {});
    const TypeRow* row = row_under_test(checked, recipe.op);
    Features needs = needs_of(recipe, checked);
    // A profile that the draft adds to a row is named only for a device that has no other.
    if (!selection.allows(needs) && row != nullptr && !row->draft_profile.empty())
      needs = needs.without(any_profile) | row->draft_profile | draft;
    if (needs_draft(needs)) test.graph.version = draft_version;
    if (options.has_draft_tolerances) test.accuracy.add_draft_slack();
    if (selection.allows(needs)) {
      const bool has_result = !recipe.breaks_rule && recipe.op != Op::CUSTOM;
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
                      {"tests", tests}};
  write_file(suite / manifest_file, as_bytes(manifest.dump(2) + "\n"));
  if (exists) {
    // The folder itself stays: it may be a shell's current one, or a mount point.
    for (const Path& entry : std::vector<Path>(fs::directory_iterator(suite), {}))
      fs::rename(entry, target / entry.filename());
  } else {
    fs::rename(suite, target);
  }
  return {tests, std::ssize(rows), std::ssize(rules)};
}

}  // namespace tosaref
