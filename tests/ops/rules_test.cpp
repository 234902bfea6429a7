// Every named rule is tripped, and has a valid sibling just inside its limit.

#include <set>

#include "conformance/catalogue/draw.h"
#include "ops/signature.h"
#include "quant/number_format.h"
#include "reference_model/check/graph_rules.h"
#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

std::vector<Recipe> rule_recipes() {
  std::vector<Recipe> recipes;
  add_operator_rule_recipes(recipes, SuiteSize::full);
  add_graph_rule_recipes(recipes);
  return recipes;
}

std::vector<Diagnostic> diagnostics_of(const Recipe& recipe, Engine engine) {
  TestCase test = recipe.with_seed(1);
  test.options.engine = engine;
  return attempt([&] {
    // What a suite ships must also survive the file format.
    if (recipe.suits_any_device) test.graph = parse_graph(serialize_graph(test.graph));
    const Model model(test.graph, with_plugin(test.options));
    if (test.inputs.size() == model.inputs().size()) Session(model).run(test.inputs);
  });
}

TEST_CASE("rules: each has a test that trips it, and a valid sibling") {
  std::set<std::pair<std::string, bool>> tested;
  for (const Recipe& recipe : rule_recipes()) {
    tested.emplace(full_name(recipe.rule->name, recipe.op), recipe.breaks_rule);
  }
  std::vector<std::string> names;
  for (const Op op : all_operators()) {
    for (const Rule& rule : rules_of(*find_operator(op))) names.push_back(full_name(rule.name, op));
  }
  for (const Rule& rule : graph_rules::all()) names.emplace_back(rule.name);

  for (const std::string& name : names) {
    CHECK_MESSAGE(tested.contains({name, true}), name);
    CHECK_MESSAGE(tested.contains({name, false}), name);
  }
}

TEST_CASE("rules: a case just inside a limit is valid") {
  for (const Recipe& recipe : rule_recipes()) {
    if (recipe.breaks_rule) continue;
    for (const Diagnostic& each : diagnostics_of(recipe, Engine::check))
      FAIL_CHECK(recipe.name, "\n", to_string(each));
  }
}

TEST_CASE("rules: a case just past a limit gets the rule's name and verdict from every engine") {
  for (const Recipe& recipe : rule_recipes()) {
    if (!recipe.breaks_rule) continue;
    for (const Engine engine : {Engine::fast, Engine::reference}) {
      const std::vector<Diagnostic> found = diagnostics_of(recipe, engine);
      const std::string name = full_name(recipe.rule->name, recipe.op);
      INFO(recipe.name, found.empty() ? " is valid" : "\n" + to_string(found.front()));
      CHECK((std::ranges::count(found, name, &Diagnostic::rule) > 0 &&
             verdict_of(found) == recipe.verdict()));
    }
  }
}

TEST_CASE("rules: an operator reports only rules that it lists") {
  for (const Recipe& recipe : rule_recipes()) {
    if (!recipe.breaks_rule) continue;
    for (const Diagnostic& each : diagnostics_of(recipe, Engine::reference)) {
      if (!each.site || !each.rule.starts_with(to_string(each.site->op))) continue;
      const auto is_it = [&](const Rule& rule) {
        return full_name(rule.name, each.site->op) == each.rule;
      };
      CHECK_MESSAGE(std::ranges::any_of(rules_of(*find_operator(each.site->op)), is_it), each.rule);
    }
  }
}

TEST_CASE("rules: an overflow names the operator, the element and the values") {
  const std::vector<Diagnostic> found = attempt([] {
    apply(Op::ADD,
          {tensor_of({DType::Int32, {2, 2}}, {0, 0, 2147483647, 0}),
           tensor_of({DType::Int32, {1, 1}}, {5})},
          {DType::Int32, {2, 2}});
  });
  REQUIRE(found.size() == 1);
  CHECK(found[0].verdict == Verdict::unpredictable);
  CHECK(found[0].site->op == Op::ADD);
  CHECK(found[0].element == Shape{1, 0});
  CHECK(contains(found[0].found, "2147483647 + 5"));
}

TEST_CASE("rules: each that the specification states has its kind and its condition") {
  for (const Op op : all_operators()) {
    for (const Rule& rule : rules_of(*find_operator(op))) {
      const bool is_ours = rule.verdict == Verdict::not_run || rule.name.starts_with("plugin_");
      CHECK_MESSAGE((rule.kind.empty() || rule.condition.empty()) == is_ours,
                    full_name(rule.name, op));
    }
  }
}

TEST_CASE("rules: an argument's legal values end where its rules begin") {
  for (const Op op : all_operators()) {
    const Operator& definition = *find_operator(op);
    for (const TypeRow& row : definition.rows) {
      if (row.is_from_sets && &row != &definition.rows.front()) continue;
      const Sketch plain = plain_sketch(op, row);
      for (Index i : range(std::ssize(plain.inputs))) {
        if (argument_at(definition.inputs, i, std::ssize(plain.inputs)).legal == nullptr) continue;
        INFO(row_name(op, row), " ", std::string(plain.inputs[i].name));
        const auto is_valid_with = [&](double value) {
          Sketch sketch = plain;
          Sketch::Slot& input = sketch.inputs[i];
          input.data = input.copy().data;
          // SCATTER must not get an index twice.
          if (std::ranges::count(numbers_of(input), value) == 0) store_number(input, 0, value);
          return attempt([&] { std::ignore = sketch.run(); }).empty();
        };
        const LegalValues legal = plain.legal_values(i);
        const DType dtype = plain.inputs[i].type.dtype;
        for (const auto& [end, step] : {std::pair{legal.least, -1}, {legal.most, 1}}) {
          if (std::fabs(end) > 0x1p31) continue;
          CHECK(is_valid_with(end));
          CHECK_FALSE(is_valid_with(end + step));
        }
        CHECK(is_valid_with(0) == (legal.allows_zero && legal.least <= 0));
        if (format_of(dtype).has_nan && legal.most > 0)
          CHECK(is_valid_with(nan) == legal.allows_nan);
      }
    }
  }
}

}  // namespace
}  // namespace tosaref::testing
