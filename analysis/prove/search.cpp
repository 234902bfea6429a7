#include "analysis/prove/search.h"

namespace tosaref {
namespace {

using Pick = InputSpace::Pick;

/// Beyond it, the slopes of one tensor would take too much memory.
constexpr Index most_slopes = 1 << 26;

/// An element of the cell: in the middle of each joined axis, away from any padding, or anywhere.
Index element_in(const Condition& condition, const Shape& shape, Random* random = nullptr) {
  Shape index = condition.grid.index_of(condition.cell);
  for (Index axis : range(shape.rank())) {
    if (condition.grid[axis] == 1)
      index[axis] = random != nullptr ? random->between(0, shape[axis] - 1) : shape[axis] / 2;
  }
  return shape.offset_of(index);
}

/// 1 if the condition is nearer to failing at its upper end, and else -1.
double direction_of(const Condition& condition) {
  const auto& [found, allowed] = std::tie(condition.found, condition.allowed);
  return allowed.most - found.most <= found.least - allowed.least ? 1 : -1;
}

Attempt copy_of(const Attempt& attempt) {
  Attempt copy = attempt;
  for (Tensor& input : copy.inputs) input = input.copy();
  return copy;
}

}  // namespace

Search::Search(const CheckedGraph& checked, const Doubt& doubt, const InputSpace& space,
               const TransferOptions& options, Random& random, Best& best)
    : condition_(doubt.condition),
      space_(space),
      watchdog_(options.watchdog),
      random_(random),
      runs_(checked, doubt, options),
      has_variables_(!checked.variables.all.empty()),
      best_(best) {
  if (best.attempt.inputs.empty()) best.attempt = {space.picked(Pick::near_zero, random)};
  const Region& main = checked.graph.regions.front();
  std::vector<bool> decides(main.values.size(), true);
  if (doubt.place.region == 0 && !has_variables_) {
    const std::vector<ValueId>& operands = main.nodes[doubt.place.node].inputs;
    const bool has_operand = condition_.operand != Condition::whole_node;
    decides =
        values_behind(checked, has_operand ? std::vector{operands[condition_.operand]} : operands);
  }
  for (Index i : range(std::ssize(main.inputs))) {
    if (decides[main.inputs[i]]) deciding_.push_back(i);
  }
}

void Search::judge(Attempt attempt, RecordedRun* recording) {
  watchdog_();
  if (on_run) on_run();
  const Closeness closeness = runs_.run(attempt, recording);
  if (closeness.breaks_rule) counterexample = attempt;
  if (closeness.margin() <= best_.margin) best_.attempt = std::move(attempt);
  best_.margin = std::min(best_.margin, closeness.margin());
}

ValueId Search::watched() const {
  const Node& node = *runs_.node();
  const bool is_output = condition_.operand == Condition::whole_node;
  return is_output ? node.outputs.front() : node.inputs[condition_.operand];
}

const Shape& Search::watched_shape() const { return runs_.main().values[watched()].type.shape; }

void Search::push(Index element, double direction) {
  // The slopes of a product of two inputs depend on those inputs, so it takes a few rounds.
  constexpr Index rounds = 3;
  const Region& main = runs_.main();
  Attempt attempt = copy_of(best_.attempt);
  for (Index round = 0; !counterexample; ++round) {
    RecordedRun recording;
    judge(copy_of(attempt), &recording);
    if (counterexample || round == rounds) return;

    Slopes slopes(main.values.size());
    std::vector<double>& seed = slopes[watched()];
    seed.resize(watched_shape().count());
    seed[element] = direction;
    propagate_back(main, recording, slopes, watchdog_);

    best_.support.clear();
    bool has_moved = false;
    for (const Index i : deciding_) {
      const std::vector<double>& by_element = slopes[main.inputs[i]];
      const Interval ends = space_.ends(i);
      for (Index at : range(std::ssize(by_element))) {
        if (by_element[at] == 0 || is_block_scaled(attempt.inputs[i].type.dtype)) continue;
        const double end = by_element[at] > 0 ? ends.most : ends.least;
        has_moved |= number_at(attempt.inputs[i], at) != end;
        store_number(attempt.inputs[i], at, end);
        best_.support.emplace_back(i, at);
      }
    }
    if (!has_moved) return;
  }
}

void Search::follow_signs() {
  const auto is_large = [](const Value& value) {
    return !value.has_data() && value.type.shape.count() > most_slopes;
  };
  if (runs_.node() == nullptr || !condition_.has_bounds ||
      std::ranges::any_of(runs_.main().values, is_large))
    return;
  const double direction = direction_of(condition_);
  const Shape& shape = watched_shape();
  const Index middle = element_in(condition_, shape);
  push(middle, -direction);
  push(middle, direction);
  // Padding, or the phase of a transposed convolution, can make another place the worst.
  for (Index tries = 0; tries < 4 && condition_.grid != shape; ++tries)
    push(element_in(condition_, shape, &random_), direction);
}

void Search::try_ends() {
  const auto try_runs = [&](const std::vector<Tensor>& inputs, Index runs) {
    if (!counterexample) judge({inputs, has_variables_ ? runs : 1});
  };
  for (const Pick pick : {Pick::near_zero, Pick::most, Pick::least})
    try_runs(space_.picked(pick, random_), 4);
  for (const Pick pick : {Pick::either_end, Pick::same_special, Pick::special, Pick::anything}) {
    for (Index tries = 0; tries < 4; ++tries) try_runs(space_.picked(pick, random_), 2);
  }
}

void Search::climb(Index steps) {
  const auto changes_at_once = [&] {
    return Index{1} << random_.between(0, random_.between(0, 5));
  };
  if (has_variables_ && !counterexample) {
    // A variable may need many runs to grow.
    for (const Pick pick : {Pick::most, Pick::least}) {
      if (!counterexample) judge({space_.picked(pick, random_), 16 * steps});
    }
    if (!counterexample) judge({best_.attempt.inputs, 16 * steps});
    // Each step of the climb would take as many.
    if (!counterexample && best_.attempt.runs > 4) {
      best_.attempt.runs = 4;
      best_.margin = unbounded;
    }
  }
  for (Index step = 0; step < steps && !counterexample && !deciding_.empty(); ++step) {
    Attempt attempt = copy_of(best_.attempt);
    Index input = random_.pick(deciding_);
    if (random_.one_in(8) || is_block_scaled(attempt.inputs[input].type.dtype)) {
      const Pick pick = random_.pick({Pick::least, Pick::most, Pick::either_end, Pick::special,
                                      Pick::same_special, Pick::anything});
      attempt.inputs[input] = space_.picked(input, pick, random_);
    } else {
      for (Index changes = changes_at_once(); changes > 0; --changes) {
        Index at = random_.between(0, attempt.inputs[input].type.shape.count() - 1);
        if (!best_.support.empty() && !random_.one_in(4))
          std::tie(input, at) = random_.pick(best_.support);
        const Tensor& tensor = attempt.inputs[input];
        store_number(tensor, at, space_.near(input, number_at(tensor, at), random_));
      }
    }
    judge(std::move(attempt));
  }
}

double Search::count_inputs() const {
  if (has_variables_) return unbounded;
  double count = 1;
  for (const Index i : deciding_) {
    const auto values = static_cast<double>(space_.all_values(i).size());
    if (values == 0) return unbounded;
    count *= std::pow(values, best_.attempt.inputs[i].type.shape.count());
  }
  return count;
}

bool Search::exhaust() {
  struct Digit {
    Index input;
    Index element;
    std::size_t value = 0;
  };
  Attempt attempt{space_.picked(Pick::near_zero, random_)};
  std::vector<std::vector<double>> values(attempt.inputs.size());
  std::vector<Digit> digits;
  for (const Index i : deciding_) {
    values[i] = space_.all_values(i);
    fill_with(attempt.inputs[i], [&](Index /*element*/) { return values[i].front(); });
    for (Index at = 0; values[i].size() > 1 && at < attempt.inputs[i].type.shape.count(); ++at)
      digits.push_back({i, at});
  }
  // It goes on where an earlier turn has run out of time.
  Index done = best_.enumerated;
  for (Digit& digit : digits) {
    const Index count = std::ssize(values[digit.input]);
    digit.value = std::exchange(done, done / count) % count;
    store_number(attempt.inputs[digit.input], digit.element, values[digit.input][digit.value]);
  }
  const auto advance = [&] {
    ++best_.enumerated;
    for (Digit& digit : digits) {
      digit.value = (digit.value + 1) % values[digit.input].size();
      store_number(attempt.inputs[digit.input], digit.element, values[digit.input][digit.value]);
      if (digit.value > 0) return true;
    }
    return false;
  };
  do {
    watchdog_();
    if (on_run) on_run();
    const Closeness closeness = runs_.run(attempt);
    if (closeness.breaks_rule) counterexample = attempt;
    if (closeness.breaks_rule || !closeness.is_complete) return false;
  } while (advance());
  return true;
}

}  // namespace tosaref
