#pragma once

// Every test that tosaref can make. The operators' own signatures and rules decide which there are.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy.h"
#include "core/diagnostic.h"
#include "core/graph.h"
#include "core/random.h"
#include "reference_model/options.h"
#include "reference_model/test_case.h"

namespace tosaref {

/// A test that has not been made yet.
struct Recipe {
  std::string name;  ///< distinct, and safe as a file name
  Op op;
  std::function<TestCase(Random&)> make;
  /// Those of its type row. The graph that is made may need more.
  Features needs = any_profile;

  /// The rule that the test is about, if it is about one, and on which side of it the test lies.
  const Rule* rule = nullptr;
  bool breaks_rule = false;

  /// False where the verdict depends on tosaref's flags, or the test is too large to run.
  bool suits_any_device = true;
  /// For an operator or a row that the draft has removed: the name by which a user asks for it.
  std::string removed;
  /// Whether it is meant for a compiler's folding and fusion.
  bool tests_rewrites = false;

  [[nodiscard]] TestCase with_seed(std::uint64_t seed) const {
    Random random(seed, name);
    return make(random);
  }
  [[nodiscard]] Verdict verdict() const { return breaks_rule ? rule->verdict : Verdict::valid; }
};

enum class SuiteSize { quick, full };

/// Valid tests of every type row, with several kinds of data and geometry.
void add_row_recipes(std::vector<Recipe>& recipes, SuiteSize size);

/// For each rule of each operator, a test just past its limit and a valid one just inside.
void add_operator_rule_recipes(std::vector<Recipe>& recipes, SuiteSize size);

/// The same for the rules on a graph as a whole.
void add_graph_rule_recipes(std::vector<Recipe>& recipes);

/// Valid graphs of several operators, with control flow and variables.
void add_scenario_recipes(std::vector<Recipe>& recipes);

/// What compilers fold: each operator on constants, and with operands that are the same throughout.
void add_folding_recipes(std::vector<Recipe>& recipes);

/// What compilers rewrite: short chains, such as a PAD before a window or two CLAMPs.
void add_pattern_recipes(std::vector<Recipe>& recipes);

/// For each valid test of the variable operators, which most tools lack: a twin that has IDENTITY
/// in their place.
void add_identity_twins(std::vector<Recipe>& recipes);

inline std::vector<Recipe> catalogue(SuiteSize size) {
  std::vector<Recipe> recipes;
  add_row_recipes(recipes, size);
  add_operator_rule_recipes(recipes, size);
  add_graph_rule_recipes(recipes);
  add_scenario_recipes(recipes);
  add_identity_twins(recipes);
  add_folding_recipes(recipes);
  add_pattern_recipes(recipes);
  return recipes;
}

}  // namespace tosaref
