#include "debug/excerpt.h"

#include <set>

#include "core/region_builder.h"
#include "ops/node.h"
#include "schema/json.h"

namespace tosaref {
namespace {

constexpr Rule first_leads_to_last{Verdict::not_run, "extract.range",
                                   "a --from that --tensor depends on"};

class ExcerptBuilder {
 public:
  ExcerptBuilder(const Subject& subject, const Recording& recording)
      : subject_(subject), recording_(recording) {}

  void add(const Recorded& event) {
    const Node& node = event.region->nodes[event.node];
    std::vector<ValueId> inputs;
    for (Index i : range(std::ssize(node.inputs)))
      inputs.push_back(
          operand(event.region->values[node.inputs[i]], event.sources[i], event.inputs[i]));
    std::vector<ValueId> outputs;
    for (Index i : range(std::ssize(event.outputs))) {
      const Value& value = event.output(i);
      outputs.push_back(results_[{event.number, i}] = main_.declare(value.type, claim(value.name)));
    }
    main_.connect(event.alone(subject_).op, inputs, outputs, node.attributes()).location =
        node.location;
    add_subgraphs(node);
  }

  TestCase finish(const std::vector<Link>& outputs) {
    for (const Link& link : outputs) main_.output(results_.at(link));
    // A subgraph may be called "main" too.
    while (std::ranges::count(subgraphs_, main_.region.name, &Region::name) > 0)
      main_.region.name += "_";
    TestCase test{{subject_.graph().version, {main_.region}}, inputs_};
    for (const Region* region : subgraphs_) test.graph.regions.push_back(*region);
    test.options = {.level = subject_.model.options().level,
                    .has_draft_tolerances = subject_.model.options().has_draft_tolerances,
                    .limits = subject_.model.options().limits,
                    .plugin = subject_.model.options().plugin,
                    .engine = subject_.model.options().engine,
                    .instruction_set = subject_.model.options().instruction_set,
                    .threads = subject_.model.options().threads};
    return test;
  }

 private:
  /// A variable is a new tensor after each write. The descriptor is JSON, so a name must be UTF-8.
  std::string claim(const std::string& wanted) {
    std::string name = Json::parse(one_line(wanted));
    while (!names_.insert(name).second) name += fmt::format("_{}", names_.size());
    return name;
  }

  ValueId operand(const Value& value, const std::optional<Link>& source, const Tensor& tensor) {
    ValueId& id = source ? results_.try_emplace(*source, -1).first->second
                         : unlinked_.try_emplace(&value, -1).first->second;
    if (id >= 0) return id;
    if (tensor.type.dtype == DType::Size) {
      id = main_.shape(
          {tensor.data.as<Index>(), tensor.data.as<Index>() + tensor.type.shape.count()});
      main_.region.values[id].name = claim(value.name);
    } else if (source && recording_.events.at(source->event).is_constant) {
      id = main_.constant(tensor, claim(value.name));
    } else {
      id = main_.input(tensor.type, claim(value.name));
      inputs_.push_back(tensor);
    }
    return id;
  }

  void add_subgraphs(const Node& node) {
    for (const Region* region : regions_called_by(subject_.model, node)) {
      if (!subgraphs_.insert(region).second) continue;
      for (const Node& inner : region->nodes) add_subgraphs(inner);
    }
  }

  const Subject& subject_;
  const Recording& recording_;
  RegionBuilder main_;
  std::vector<Tensor> inputs_;
  std::map<Link, ValueId> results_;
  std::map<const Value*, ValueId> unlinked_;
  std::set<std::string> names_;
  std::set<const Region*> subgraphs_;
};

}  // namespace

std::vector<Index> leading_to(const Recording& recording, Index first, Index last) {
  std::set<Index> found{last};
  const Region* region = recording.events.at(last).region;
  for (auto each = found.rbegin(); each != found.rend(); ++each) {
    for (const std::optional<Link>& source : recording.events.at(*each).sources) {
      if (!source || source->event < first) continue;
      const Recorded& event = recording.events.at(source->event);
      if (event.computes() && event.region == region) found.insert(source->event);
    }
  }
  return {found.begin(), found.end()};
}

TestCase excerpt_of(const Subject& subject, const Recording& recording,
                    const std::vector<Index>& events, const std::vector<Link>& outputs) {
  ExcerptBuilder builder(subject, recording);
  for (const Index number : events) builder.add(recording.events.at(number));
  return builder.finish(outputs);
}

void write_excerpt(const Path& folder, TestCase test, const GraphForm& form) {
  const Op sole = operator_under_test(test.graph);
  const bool is_alone = sole != Op::UNKNOWN && !is_control_flow(sole);
  bool is_exact = true;
  bool is_valid = true;
  const Trial trial{test.graph, test.options, test.inputs};
  run_trial(trial, stepping_model(trial), [&](const TrialStep& step) {
    is_valid &= step.failure == nullptr;
    const Accuracy accuracy = step.alone().accuracy();
    is_exact &= accuracy.mode == Accuracy::exact && !is_control_flow(step.node.op);
    if (is_alone) test.accuracy = accuracy;
  });

  TestMeta meta{.operator_name = is_alone ? std::string(to_string(sole)) : ""};
  const Region& main = test.graph.regions.front();
  for (const Value* output : values_of(main, main.outputs)) meta.outputs.push_back(output->type);
  // The specification has no bound for several inexact operators in a row.
  if (is_alone || is_exact) meta.compliance = compliance_for(test.graph, test.accuracy);
  write_test(folder, test, meta, /*with_expected=*/is_valid, form);
}

Index extract(const Subject& subject, const std::optional<TensorName>& first,
              const TensorName& last, const Path& folder, const GraphForm& form) {
  require_empty(folder);
  const Graph& graph = subject.graph();
  last.require_in(graph);
  if (first) first->require_in(graph);

  Recording recording;
  std::optional<Index> start;
  std::optional<Index> end;
  walk(subject, [&](const Moment& moment) {
    if (first && first->output_of(moment, graph)) start = moment.number;
    if (moment.computes() && last.output_of(moment, graph)) end = moment.number;
    if (moment.failure != nullptr && !end) throw Failure(*moment.failure);
    if (start || end) {
      recording.add(moment);
    } else {
      recording.add_without_tensors(moment);
    }
    return !end;
  });
  if (!end) last.refuse_as_not_computed();

  const std::vector<Index> events = leading_to(recording, start.value_or(*end), *end);
  const auto reads_start = [&](Index event) {
    return std::ranges::any_of(recording.events.at(event).sources, [&](const auto& source) {
      return source && source->event == start;
    });
  };
  if (first && start != end && std::ranges::none_of(events, reads_start)) {
    fail(first_leads_to_last, "{} does not depend on {}", quote(last.name), quote(first->name));
  }
  std::vector<Link> outputs;
  for (Index i : range(std::ssize(recording.events.at(*end).outputs))) outputs.push_back({*end, i});
  write_excerpt(folder, excerpt_of(subject, recording, events, outputs), form);
  return std::ssize(events);
}

}  // namespace tosaref
