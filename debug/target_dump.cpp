#include "debug/target_dump.h"

#include "harness/device_trial.h"
#include "reference_model/files/dump.h"
#include "schema/tensor/npy.h"

namespace tosaref {

void dump_from(const Device& device, const Subject& subject, const Path& folder,
               Patience patience) {
  static constexpr Rule device_runs{
      Verdict::not_run, "diff.device",
      "a device that runs the graph. tosaref reduce finds the operators that stop it"};
  require_empty(folder);
  Trial trial = subject.trial();
  trial.variables.clear();
  trial.options.outputs.clear();
  for (const Value* value : computed_values(subject.graph().regions.front())) {
    if (value->type.dtype != DType::Size && !value->is_variable)
      trial.options.outputs.push_back(value->name);
  }
  const TemporaryFolder work;
  const DeviceAnswer answer = run_on(device, plain_test(trial), work.path / "job", patience);
  if (!answer.faults.empty()) throw Failure(answer.faults);
  if (answer.results.empty())
    fail(device_runs, "it {}\n{}", answer.outcome.ending,
         indented(answer.outcome.output, "            | "));

  OutputFiles files;
  FileNames names;
  Json tensors = Json::array();
  for (Index i : range(std::ssize(answer.results))) {
    const std::string& name = trial.options.outputs[i];
    const std::string file = names.claim(Value{name, answer.results[i].type}) + ".npy";
    add_npy(files, folder / file, answer.results[i]);
    tensors.push_back({{"name", name}, {"file", file}});
  }
  const Json index{{"format", "tosaref-dump"}, {"version", 1}, {"tensors", tensors}};
  files.add(folder / dump_index_file, {as_bytes(one_line(index))});
  files.commit();
}

}  // namespace tosaref
