#include "analysis/ranges/range_analysis.h"

#include "analysis/ranges/state.h"
#include "analysis/ranges/variable_rules.h"
#include "ops/control_flow/subgraph.h"
#include "ops/node.h"
#include "quant/float_environment.h"

namespace tosaref {
namespace {

// Work on nodes that have been passed before, in cells. It is counted and not timed, so that the
// verdict is the same on every machine. Past the first limit no loop is followed step by step, and
// past the second each subgraph gets one more pass, with whole ranges.
constexpr Index work_for_unrolling = 100'000'000;
constexpr Index work_for_precision = 1'000'000'000;
constexpr Index work_of_a_node = 2000;
constexpr Index most_unrolled = 4096;

class RangeAnalysis {
 public:
  RangeAnalysis(const CheckedGraph& checked, const AnalysisOptions& options)
      : checked_(checked), options_(options) {
    for (const Region& region : checked.graph.regions) bounds_.emplace_back(region.nodes.size());
    passes_.resize(bounds_.size());
  }

  GraphBounds analyse() {
    const Region& main = checked_.graph.regions.front();
    std::vector<Ranges> inputs;
    for (const Value* input : values_of(main, main.inputs)) {
      inputs.push_back(options_.inputs.empty()
                           ? Ranges::whole(input->type)
                           : Ranges(input->type.shape.rank(), options_.inputs[inputs.size()]));
    }
    State before = State::at_start(checked_.variables);
    for (Index round = 0;; ++round) {
      State after = run(main, {before.variables, inputs});
      after.list.clear();
      after.begin_run(checked_.variables);
      if (covers(before, after)) return std::move(bounds_);
      if (is_hurried()) after = State::unknown(checked_.variables);
      before = widened(before, after, types_in(main, {}), round);
    }
  }

 private:
  struct Passes {
    bool has_any = false;
    bool has_whole = false;  ///< one with whole ranges
  };

  [[nodiscard]] bool is_hurried() const { return work_ > work_for_precision; }

  [[nodiscard]] std::vector<DType> types_in(const Region& region,
                                            const std::vector<ValueId>& list) const {
    std::vector<DType> types;
    types.reserve(checked_.variables.all.size() + list.size());
    for (const Value* each : checked_.variables.all) types.push_back(each->type.dtype);
    for (const Value* each : values_of(region, list)) types.push_back(each->type.dtype);
    return types;
  }

  /// A region's values, each kept until its last use.
  struct Frame {
    const Region& region;
    const CheckedRegion& checked;
    std::vector<Ranges> values;
    std::vector<Index> uses;
    State state;
  };

  std::vector<Ranges> read(Frame& frame, const std::vector<ValueId>& ids) const {
    std::vector<Ranges> tensors;
    for (const ValueId id : ids) {
      const Value& value = frame.region.values[id];
      if (value.is_variable) {
        tensors.push_back(frame.state.variables[checked_.variables.find(value.name)].contents);
      } else if (frame.checked.is_known(id)) {
        tensors.emplace_back(Tensor{value.type, value.elements()});
      } else {
        tensors.push_back(--frame.uses[id] > 0 ? frame.values[id] : std::move(frame.values[id]));
      }
    }
    return tensors;
  }

  void write(Frame& frame, const std::vector<ValueId>& ids, const std::vector<Ranges>& tensors) {
    for (Index i : range(std::ssize(ids))) {
      const Value& value = frame.region.values[ids[i]];
      if (is_recording_ && options_.on_result) options_.on_result(value, tensors[i]);
      if (value.is_variable) {
        VariableState& variable = frame.state.variables[checked_.variables.find(value.name)];
        variable.contents = tensors[i];
        variable.may_be_unwritten = variable.may_not_exist = false;
      } else if (frame.uses[ids[i]] > 0) {
        frame.values[ids[i]] = tensors[i];
      }
    }
  }

  State run(const Region& region, State state) {
    const Index index = checked_.index_of(region);
    const std::vector<Ranges> inputs = std::exchange(state.list, {});
    Frame frame{region, checked_.regions[index], std::vector<Ranges>(region.values.size()),
                std::vector<Index>(region.values.size()), std::move(state)};
    for (const ValueId id : region.outputs) ++frame.uses[id];
    for (const Node& node : region.nodes) {
      for (const ValueId id : node.inputs) ++frame.uses[id];
    }
    write(frame, region.inputs, inputs);
    for (const NodeId id : frame.checked.flow.order) {
      const Node& node = region.nodes[id];
      if (is_constant_node(node.op) || is_of(node.op, Family::shape)) continue;
      NodeBounds unrecorded;
      step(frame, node, is_recording_ ? bounds_[index][id] : unrecorded, passes_[index].has_any);
    }
    passes_[index].has_any = true;
    frame.state.list = read(frame, region.outputs);
    return std::move(frame.state);
  }

  void step(Frame& frame, const Node& node, NodeBounds& bounds, bool is_repeated) {
    if (options_.watchdog) options_.watchdog();
    check_variable_access(checked_.variables, frame.region, node, frame.state, bounds.conditions);
    std::vector<Ranges> tensors = read(frame, node.inputs);
    if (is_repeated) {
      work_ += work_of_a_node;
      for (const Ranges& each : tensors) work_ += each.count();
      // A movement takes a label for each element.
      if (is_of(node.op, Family::movement) && tensors.front().count() > 1)
        work_ += frame.region.values[node.outputs.front()].type.shape.count();
    }
    if (is_control_flow(node.op)) {
      frame.state.list = std::move(tensors);
      frame.state = is_of(node.op, Operation::loop) ? loop(frame.region, node, frame.state)
                                                    : branch(node, frame.state);
      tensors = std::exchange(frame.state.list, {});
    } else if (!is_of(node.op, Family::variable)) {
      tensors = transfer(frame.region, node, std::move(tensors), options_, bounds);
    }
    if (!node.outputs.empty()) bounds.result |= tensors.front().hull();
    write(frame, node.outputs, tensors);
  }

  static std::vector<Ranges> whole_ranges(const Region& region, const std::vector<ValueId>& ids) {
    std::vector<Ranges> tensors;
    for (const Value* each : values_of(region, ids)) tensors.push_back(Ranges::whole(each->type));
    return tensors;
  }

  State call(const std::string& name, State state) {
    const Region& region = *checked_.find_region(name);
    if (!is_hurried()) {
      state = run(region, std::move(state));
    } else {
      state = State::unknown(checked_.variables);
      if (is_recording_ && !std::exchange(passes_[checked_.index_of(region)].has_whole, true))
        run(region, {state.variables, whole_ranges(region, region.inputs)});
      state.list = whole_ranges(region, region.outputs);
    }
    return state;
  }

  State branch(const Node& node, State state) {
    const Interval condition = state.list.front().hull();
    state.list.erase(state.list.begin());
    const Attributes& graphs = node.attributes();
    if (!condition.has(0)) return call(graphs.then_graph, state);
    if (!condition.has(1)) return call(graphs.else_graph, state);
    return call(graphs.then_graph, state) | call(graphs.else_graph, state);
  }

  /// Runs a loop's condition. The state keeps its list.
  Interval test(const Node& node, State& state) {
    State after = call(node.attributes().cond_graph, state);
    state.variables = std::move(after.variables);
    return after.list.front().hull();
  }

  /// Cuts from the ends of an integer scalar the values for which the loop cannot go on. That is
  /// how `i < n` shows that `i + 1` fits.
  Interval values_that_go_on(const Node& node, const State& state, Index position) {
    const Index rank = state.list[position].grid().rank();
    const auto may_go_on = [&](const Interval& part) {
      State trial = state;
      trial.list[position] = {rank, part};
      const bool was_recording = std::exchange(is_recording_, false);
      const bool result = test(node, trial).has(1);
      is_recording_ = was_recording;
      return result;
    };
    Interval values = state.list[position].hull();
    for (int exponent = std::ilogb(values.most - values.least); exponent >= 0; --exponent) {
      const double step = std::ldexp(1, exponent);
      if (values.most - step >= values.least && !may_go_on({values.most - step + 1, values.most}))
        values.most -= step;
      if (values.least + step <= values.most && !may_go_on({values.least, values.least + step - 1}))
        values.least += step;
    }
    return values;
  }

  State loop(const Region& region, const Node& node, State state) {
    std::optional<State> exits;
    for (Index round = 0, unrolled = 0;;) {
      State tested = state;
      const Interval goes_on = test(node, tested);
      if (goes_on.has(0)) exits = exits ? *exits | tested : tested;
      if (!goes_on.has(1)) break;

      const bool unrolls = ++unrolled < most_unrolled && work_ < work_for_unrolling;
      for (Index i = 0; goes_on.has(0) && i < std::ssize(node.inputs); ++i) {
        const TensorType& type = region.values[node.inputs[i]].type;
        if (type.shape.count() > 1 || is_floating_point(type.dtype)) continue;
        const Interval values = state.list[i].hull();
        if (!values.is_single() && values.magnitude() < 0x1p52)
          tested.list[i] = {type.shape.rank(), values_that_go_on(node, state, i)};
      }
      const State next = call(node.attributes().body_graph, tested);
      if (covers(state, next)) break;
      state = unrolls ? next : widened(state, next, types_in(region, node.inputs), round++);
    }
    // After a loop that never ends, any ranges are true.
    return exits.value_or(state);
  }

  const CheckedGraph& checked_;
  const AnalysisOptions& options_;
  GraphBounds bounds_;
  std::vector<Passes> passes_;  ///< by region
  Index work_ = 0;
  bool is_recording_ = true;  ///< false in a trial of a loop's condition
};

}  // namespace

GraphBounds analyse_ranges(const CheckedGraph& checked, const AnalysisOptions& options) {
  const DefaultFloatEnvironment rounding;
  const Index depth = checked.deepest_nesting;
  if (depth > checked.level().max_nesting)
    fail(nesting_within_level, "depth {} on some branch, and level {} allows {}", depth,
         checked.level().name, checked.level().max_nesting);
  if (depth > checked.limits().nesting)
    fail(nesting_within_limit, "depth {} on some branch, past the limit of {}", depth,
         checked.limits().nesting);
  return RangeAnalysis(checked, options).analyse();
}

}  // namespace tosaref
