#include "debug/walk.h"

#include <set>
#include <unordered_map>

#include "ops/node_operands.h"
#include "reference_model/plan/datapath_entries.h"

namespace tosaref {
namespace {

Options stepping(Options options) {
  options.single_step = options.survives_failures = true;
  return options;
}

/// A datapath leaves its sums no freedom.
bool is_exact(const Region& region, const Node& node, const Options& options) {
  return !may_be_inexact(NodeOperands(region, node).arguments()) ||
         is_on_datapath(options, region, node);
}

class Walker {
 public:
  struct Ended {};

  Walker(const Subject& subject, const Visitor& visit)
      : subject_(subject), graph_(subject.graph()), visit_(visit) {
    for (const Value* variable : subject.model.variables()) variables_[variable->name] = {variable};
    for (const Region& region : graph_.regions) {
      for (const Value* input : values_of(region, region.inputs)) listed_inputs_.insert(input);
    }
  }

  void run(const Watchdog& watchdog) {
    Session session(subject_.model);
    session.set_watchdog(watchdog);
    session.set_call_observer({[&](const Region& region, const Node& node) { call(region, node); },
                               [&](const Region& subgraph) { return_from(subgraph); }});
    if (subject_.loads_variables) subject_.files.load_variables(subject_.model, session);
    for (auto& [name, variable] : variables_) variable.contents = session.variable(name);

    const Region& main = graph_.regions.front();
    std::vector<Tensor> inputs;
    for (const ValueId id : main.inputs) {
      Moment moment{{.region = &main, .node = no_node, .outputs = {id}}};
      moment.results = {inputs.emplace_back(subject_.inputs[inputs.size()].copy())};
      show(moment);
    }
    session.run(inputs, [&](const FinishedStep& step) { observe(step); });
  }

 private:
  struct Variable {
    const Value* declaration;
    /// A copy, because an operator may write the variable that it reads.
    Tensor contents;
  };
  using Origins = std::set<Link>;
  struct ActiveCall {
    std::vector<const Region*> subgraphs;
    bool is_loop;
    std::vector<Origins> list;  ///< of the tensors that it passes on
    Origins conditions;
    Index runs = 0;
  };
  struct Written {
    Link last;
    bool is_constant;
  };

  /// Each region has its own declaration of a variable.
  const Value* identity(const Value& value) {
    return value.is_variable ? variables_.at(value.name).declaration : &value;
  }

  [[nodiscard]] Origins origins_of(const Value& value) {
    if (const auto found = written_.find(identity(value)); found != written_.end())
      return {found->second.last};
    const auto found = arguments_.find(&value);
    return found == arguments_.end() ? Origins{} : found->second;
  }

  void call(const Region& region, const Node& node) {
    ActiveCall& active = calls_.emplace_back(
        ActiveCall{regions_called_by(subject_.model, node), is_of(node.op, Operation::loop)});
    for (const Value* input : values_of(region, node.inputs))
      active.list.push_back(origins_of(*input));
    if (!active.is_loop) {
      active.conditions = active.list.front();
      active.list.erase(active.list.begin());
    }
    bind_arguments();
  }

  void return_from(const Region& subgraph) {
    ActiveCall& active = calls_.back();
    std::vector<Origins> results;
    for (const Value* output : values_of(subgraph, subgraph.outputs))
      results.push_back(origins_of(*output));
    const bool was_condition = active.is_loop && active.runs++ % 2 == 0;
    if (was_condition) {
      active.conditions = results.front();
    } else {
      active.list = std::move(results);
    }
    if (active.is_loop) bind_arguments();
  }

  void bind_arguments() {
    for (const Region* subgraph : calls_.back().subgraphs) {
      for (Index i : range(std::ssize(subgraph->inputs)))
        arguments_[&subgraph->values[subgraph->inputs[i]]] = calls_.back().list[i];
    }
  }

  void observe(const FinishedStep& step) {
    const Region& region = step.region;
    const Node& node = region.nodes[step.nodes.front()];
    Origins origins;
    if (is_control_flow(node.op)) {
      origins = calls_.back().conditions;
      for (const Origins& each : calls_.back().list) origins.insert(each.begin(), each.end());
      calls_.pop_back();
    }
    if (node.outputs.empty()) return;
    if (is_constant_node(node.op) &&
        (region.values[node.outputs.front()].is_variable ||
         listed_inputs_.contains(&region.values[node.outputs.front()])))
      return;

    Moment moment{{.region = &region,
                   .node = step.nodes.front(),
                   .outputs = node.outputs,
                   .is_constant = !is_control_flow(node.op) && !is_of(node.op, Family::custom),
                   .is_exact = is_exact(region, node, subject_.model.options())}};
    moment.failure = step.failure;
    for (const ValueId id : node.inputs) {
      const Value& value = region.values[id];
      moment.inputs.push_back(value.is_variable ? variables_.at(value.name).contents
                                                : step.tensor(id));
      const auto found = written_.find(identity(value));
      const bool is_linked = found != written_.end();
      moment.sources.push_back(is_linked ? std::optional(found->second.last) : std::nullopt);
      moment.is_constant &= is_linked && found->second.is_constant;
      if (!is_control_flow(node.op)) origins.merge(origins_of(value));
    }
    moment.origins.assign(origins.begin(), origins.end());
    moment.results = step.tensors(node.outputs);
    show(moment);
  }

  void show(Moment& moment) {
    moment.number = events_++;
    for (Index i : range(std::ssize(moment.outputs)))
      moment.iterations.push_back(writes_[&moment.output(i)]++);
    if (!visit_(moment)) throw Ended{};
    for (Index i : range(std::ssize(moment.outputs))) {
      const Value& value = moment.output(i);
      written_[identity(value)] = {{moment.number, i}, moment.is_constant && !value.is_variable};
      if (value.is_variable) variables_.at(value.name).contents = moment.results[i].copy();
    }
  }

  const Subject& subject_;
  const Graph& graph_;
  const Visitor& visit_;
  Index events_ = 0;
  std::set<const Value*> listed_inputs_;
  std::unordered_map<std::string, Variable> variables_;
  std::unordered_map<const Value*, Written> written_;
  std::unordered_map<const Value*, Index> writes_;
  std::vector<ActiveCall> calls_;
  std::unordered_map<const Value*, Origins> arguments_;
};

}  // namespace

Subject::Subject(const Path& descriptor, const Options& options, bool loads_variables)
    : files(TestFiles::read(descriptor, options.limits)),
      model(files.load_model(stepping(options))),
      inputs(files.read_inputs(model)),
      loads_variables(loads_variables) {}

Trial Subject::trial() const {
  Trial trial{graph(), model.options(), inputs, files.descriptor.variable_name};
  trial.options.single_step = trial.options.survives_failures = false;
  return trial;
}

void walk(const Subject& subject, const Visitor& visit, const Watchdog& watchdog) {
  try {
    concerning_file(subject.files.graph_path(), [&] { Walker(subject, visit).run(watchdog); });
  } catch (const Walker::Ended&) {  // NOLINT(bugprone-empty-catch): the visitor has seen enough
  }
}

std::vector<const Region*> regions_called_by(const Model& model, const Node& node) {
  std::vector<const Region*> regions;
  for (const std::string_view name : regions_run_by(node))
    regions.push_back(model.find_region(name));
  return regions;
}

std::string describe(const Event& event) {
  if (event.is_input()) return "an input of the graph";
  return to_string(Site{event.op(), event.node, event.region->name});
}

}  // namespace tosaref
