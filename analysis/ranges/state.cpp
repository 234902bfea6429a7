#include "analysis/ranges/state.h"

namespace tosaref {
namespace {

/// A delay line settles without widening, one step in each round.
constexpr Index patient_rounds = 4;
constexpr Index most_rounds = 160;

/// The next power of two above the bound, or 0 above a negative one.
double threshold_above(double bound) {
  if (bound <= 0 || bound == unbounded) return std::max(bound, 0.0);
  return std::ldexp(1, std::ilogb(bound) + 1);
}

Ranges widened(const Ranges& before, const Ranges& joined, DType dtype, Index round) {
  if (round < patient_rounds || covers(before, joined)) return joined;
  const Interval whole = whole_range(dtype);
  if (round >= most_rounds) return {joined.grid().rank(), whole};
  const std::vector<Interval> old = before.on(joined.grid());
  std::vector<Interval> cells = joined.on(joined.grid());
  for (Index i : range(std::ssize(cells))) {
    if (cells[i].least < old[i].least) cells[i].least = -threshold_above(-cells[i].least);
    if (cells[i].most > old[i].most) cells[i].most = threshold_above(cells[i].most);
    cells[i] = clipped(cells[i], whole);
  }
  return {joined.grid(), std::move(cells)};
}

}  // namespace

State State::at_start(const Variables& declared) {
  State state;
  for (const Value* value : declared.all) {
    state.variables.push_back(
        {.contents = value->has_data() ? Ranges({value->type, value->elements()})
                                       : Ranges(value->type.shape.rank(), {0, 0}),
         .may_be_unwritten = !value->has_data(),
         .may_not_exist = declared.count_declaring_nodes(std::ssize(state.variables)) > 0});
  }
  state.begin_run(declared);
  return state;
}

State State::unknown(const Variables& declared) {
  State state = at_start(declared);
  for (Index i : range(std::ssize(state.variables))) {
    VariableState& variable = state.variables[i];
    variable.contents = Ranges::whole(declared.all[i]->type);
    variable.may_be_unwritten |= declared.count_declaring_nodes(i) > 1;
    variable.may_be_seen = true;
  }
  return state;
}

void State::begin_run(const Variables& declared) {
  for (Index i : range(std::ssize(variables))) {
    variables[i].may_be_unseen = declared.count_declaring_nodes(i) > 0;
    variables[i].may_be_seen = !variables[i].may_be_unseen;
  }
}

State operator|(State a, const State& b) {
  for (Index i : range(std::ssize(a.list))) a.list[i] = a.list[i] | b.list[i];
  for (Index i : range(std::ssize(a.variables))) {
    VariableState& mine = a.variables[i];
    const VariableState& other = b.variables[i];
    mine = {mine.contents | other.contents, mine.may_be_unwritten || other.may_be_unwritten,
            mine.may_not_exist || other.may_not_exist, mine.may_be_unseen || other.may_be_unseen,
            mine.may_be_seen || other.may_be_seen};
  }
  return a;
}

bool covers(const State& outer, const State& inner) {
  const auto has_tensor = [](const Ranges& a, const Ranges& b) { return covers(a, b); };
  const auto has_variable = [](const VariableState& a, const VariableState& b) {
    return covers(a.contents, b.contents) && a.may_be_unwritten >= b.may_be_unwritten &&
           a.may_not_exist >= b.may_not_exist && a.may_be_unseen >= b.may_be_unseen &&
           a.may_be_seen >= b.may_be_seen;
  };
  return std::ranges::equal(outer.list, inner.list, has_tensor) &&
         std::ranges::equal(outer.variables, inner.variables, has_variable);
}

State widened(const State& before, const State& after, const std::vector<DType>& types,
              Index round) {
  State state = before | after;
  auto dtype = types.begin();
  for (Index i : range(std::ssize(state.variables))) {
    Ranges& contents = state.variables[i].contents;
    contents = widened(before.variables[i].contents, contents, *dtype++, round);
  }
  for (Index i : range(std::ssize(state.list)))
    state.list[i] = widened(before.list[i], state.list[i], *dtype++, round);
  return state;
}

}  // namespace tosaref
