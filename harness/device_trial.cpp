#include "harness/device_trial.h"

#include <algorithm>

#include "core/region_builder.h"
#include "reference_model/check/check.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

ValueId id_of(const Region& region, const std::string& name) {
  return static_cast<ValueId>(std::ranges::find(region.values, name, &Value::name) -
                              region.values.begin());
}

}  // namespace

TestCase plain_test(const Trial& trial) {
  const Model model(trial.graph, trial.options);
  TestCase test{model.graph(), trial.inputs, {}, trial.options};
  test.options.outputs.clear();
  std::vector<const Value*> results = model.outputs();
  for (const std::string& name : trial.variables) results.push_back(model.find_variable(name));

  RegionBuilder main;
  main.region = std::move(test.graph.regions.front());
  main.region.outputs.clear();
  for (const Value* result : results) {
    const ValueId id = id_of(main.region, result->name);
    // A variable that only a subgraph has.
    if (id == std::ssize(main.region.values)) main.region.values.push_back(*result);
    if (!result->is_variable && std::ranges::count(main.region.outputs, id) == 0) {
      main.output(id);
      continue;
    }
    std::string name = result->name;
    while (id_of(main.region, name) < std::ssize(main.region.values)) name += "-copy";
    main.output(main.add(Op::IDENTITY, {id}, result->type), name);
  }
  test.graph.regions.front() = std::move(main.region);
  return test;
}

DeviceAnswer run_on(const Device& device, const TestCase& test, const Path& folder,
                    Patience patience, const GraphForm& form) {
  DeviceAnswer answer{{folder / "test" / "desc.json", folder / "output", folder / "repeat",
                       check_graph(test.graph, test.options).needs, test.options.level}};
  fs::remove_all(folder);
  fs::create_directories(answer.job.output_dir);
  const Descriptor files = write_test(folder / "test", test, {}, /*with_expected=*/false,
                                      device.is_target() ? GraphForm{} : form);
  answer.outcome = device.run(answer.job, patience);
  if (answer.outcome.kind != DeviceOutcome::ran) return answer;

  const Region& main = test.graph.regions.front();
  answer.faults = attempt([&] {
    std::vector<Tensor> results;
    for (const Value* output : values_of(main, main.outputs)) {
      const Path file = answer.job.output_dir / files.ofm_file[results.size()];
      // A copy, because a file that is mapped can still be cut short.
      results.push_back(read_npy(file, output->type, FloatWidth::same).copy());
    }
    answer.results = std::move(results);
  });
  return answer;
}

void keep_repeatable(const DeviceJob& job, const std::vector<Tensor>& expected,
                     const std::vector<Tensor>& found, const Path& folder) {
  if (!fs::exists(job.repeat_dir)) return;
  fs::remove_all(folder);
  fs::create_directories(folder);
  fs::copy(job.repeat_dir, folder, fs::copy_options::recursive);
  OutputFiles files;
  for (Index i : range(std::ssize(expected)))
    add_npy(files, folder / fmt::format("expected-{}.npy", i), expected[i]);
  for (Index i : range(std::ssize(found)))
    add_npy(files, folder / fmt::format("found-{}.npy", i), found[i]);
  files.commit();
}

}  // namespace tosaref
