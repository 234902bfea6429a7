// mutant NAME desc.json OUTPUT_DIR is the device of that name. Any other name is a plain tosaref.
// free:NAME takes that freedom at each operator of a graph, and free:any mixes them.
// mutant faults, or mutant freedoms, lists those devices: each with the flags that choose its
// tests.

#include <fmt/format.h>

#include <algorithm>

#include "core/random.h"
#include "core/text.h"
#include "harness/test_folder.h"
#include "ops/node.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/files/test_files.h"
#include "schema/descriptor/test_meta.h"
#include "tests/mutants/mutant.h"
#include "verif/trial.h"

namespace {

using namespace tosaref;
using mistakes::Mutant;

const Mutant* mutant_for(std::string_view name, const Path& descriptor) {
  static const std::array lists{mistakes::faults(), mistakes::freedoms()};
  const Op op = parse_op(read_test_meta(descriptor).operator_name);
  for (const std::vector<Mutant>& list : lists) {
    const auto found = std::ranges::find(list, name, &Mutant::name);
    if (found != list.end() && std::ranges::count(found->operators, op) > 0 &&
        descriptor.parent_path().filename().string().find(found->only) != std::string::npos)
      return &*found;
  }
  return nullptr;
}

/// In a random graph: a freedom at each operator that has it. "any" chooses among them all.
std::vector<Tensor> run_freely(std::string_view name, const Trial& trial) {
  static const std::vector<Mutant> all = mistakes::freedoms();
  Random random(std::ssize(trial.graph.regions.front().values));
  return run_trial(trial, stepping_model(trial), [&](const TrialStep& step) {
    const auto suits = [&](const Mutant& each) {
      const std::string type(to_string(step.inputs.front().type.dtype));
      return (name == "any" || name == each.name) &&
             std::ranges::count(each.operators, step.node.op) > 0 &&
             (each.only.empty() || each.only.find(type) != std::string::npos ||
              type.starts_with(each.only)) &&
             (!each.needs_draft_tolerances || name != "any");
    };
    std::vector<const Mutant*> choices;
    for (const Mutant& each : all) {
      if (!step.inputs.empty() && suits(each)) choices.push_back(&each);
    }
    if (choices.empty()) return;
    LoneOperator lone = step.alone();
    if (const mistakes::Result result = random.pick(choices)->make(lone))
      std::ranges::copy(result->copy().data.bytes(), step.results.front().data.data());
  });
}

void run(std::string_view name, const Path& descriptor, const Path& output_dir) {
  TestFiles files = TestFiles::read(descriptor, {});
  files.output_dir = output_dir;
  const Model model = files.load_model({.threads = 1});
  const std::vector<Tensor> inputs = files.read_inputs(model);
  Session session(model);
  Session::Reference results{session.run(inputs)};

  // Where the change makes a graph invalid, the device is right. So only its numbers can catch it.
  attempt([&] {
    if (name.starts_with("free:")) {
      results.outputs = run_freely(name.substr(5), {model.graph(), model.options(), inputs});
      return;
    }
    const Mutant* mutant = mutant_for(name, descriptor);
    if (mutant == nullptr) return;
    if (mutant->edit) {
      Graph graph = read_graph(files.graph_path());
      mutant->edit(graph);
      results.outputs =
          Session(Model(graph, {.limits = {.iterations = 100'000}, .threads = 1})).run(inputs);
      return;
    }
    const Op op = operator_under_test(model.graph());
    if (op == Op::UNKNOWN) return;
    const Trial trial{model.graph(), model.options(), inputs};
    run_trial(trial, stepping_model(trial), [&](const TrialStep& step) {
      LoneOperator lone = step.alone();
      if (const mistakes::Result result = mutant->make(lone))
        results.outputs.front() = result->copy();
    });
  });
  OutputFiles written;
  files.add_results(results, session, written);
  written.commit();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 4)
    return static_cast<int>(verdict_of(attempt([&] { run(argv[1], argv[2], argv[3]); })));
  const bool lists_faults = argc == 2 && std::string_view(argv[1]) == "faults";
  for (const Mutant& each : lists_faults ? mistakes::faults() : mistakes::freedoms()) {
    std::vector<std::string> folders;
    folders.reserve(each.operators.size());
    for (const Op op : each.operators)
      folders.push_back("suite/operators/" + lower_case(to_string(op)));
    fmt::print("{} {}{}{}\n", each.name, fmt::join(folders, " "),
               each.only.empty() ? "" : " --name " + each.only,
               each.needs_draft_tolerances ? " --tosa_version 1.1" : "");
  }
}
