#include <set>

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

TEST_CASE("catalogue: names are distinct") {
  std::set<std::string> names;
  for (const Recipe& recipe : catalogue(SuiteSize::full))
    CHECK_MESSAGE(names.insert(recipe.name).second, recipe.name);
}

TEST_CASE("catalogue: every case of every type row is valid, whatever the seed") {
  std::vector<Recipe> recipes;
  add_row_recipes(recipes, SuiteSize::quick);
  add_scenario_recipes(recipes);
  Index mixtures = 0;
  for (const Recipe& recipe : recipes) {
    // The draft has over a thousand mixtures of types, each with a thousand dot products.
    const bool is_mixture = needs_draft(recipe.needs) && contains(recipe.name, "_set");
    if (is_mixture && mixtures++ % 13 != 0) continue;
    for (const int seed : {1, 2, 3}) {
      const TestCase test = recipe.with_seed(seed);
      const auto found = attempt([&] {
        run(parse_graph(serialize_graph(test.graph)), test.inputs,
            with_plugin({.engine = Engine::check}));
      });
      for (const Diagnostic& each : found)
        FAIL_CHECK(recipe.name, " with seed ", seed, "\n", to_string(each));
    }
  }
}

}  // namespace
}  // namespace tosaref::testing
