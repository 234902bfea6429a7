#include "reference_model/check/input_shapes.h"

#include "core/diagnostic.h"
#include "reference_model/check/dynamic_shapes.h"

namespace tosaref {
namespace {

constexpr Rule input_exists{Verdict::not_run, "shapes.name", "the name of an input"};
constexpr Rule shape_allowed{
    Verdict::not_run, "shapes.fit",
    "the input's rank, its size on each axis that is not -1, and no negative size"};

}  // namespace

void require_allowed(const Value& input, const Shape& shape) {
  if (input.allows(shape)) return;
  Diagnostic diagnostic =
      diagnose(shape_allowed, "shape {} for {}", shape, declaration_text(input));
  diagnostic.tensor = input.name;
  throw Failure(diagnostic);
}

bool has_dynamic_inputs(const Graph& graph) {
  if (graph.regions.empty()) return false;
  const Region& main = graph.regions.front();
  return any_dynamic(main, main.inputs);
}

void set_input_shapes(Graph& graph, const InputShapes& shapes) {
  if (graph.regions.empty()) return;
  Region& main = graph.regions.front();
  InputShapes unused = shapes;
  for (const ValueId id : main.inputs) {
    Value& input = main.values[id];
    if (const auto given = unused.extract(input.name)) {
      require_allowed(input, given.mapped());
      input.resolve(given.mapped());
    }
  }
  if (unused.empty()) return;
  fail(input_exists, "{}; the inputs are {}", quote(unused.begin()->first),
       quote_list(names_of(values_of(main, main.inputs))));
}

}  // namespace tosaref
