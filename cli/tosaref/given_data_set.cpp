#include "cli/tosaref/given_data_set.h"

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/progress.h"
#include "cli/tosaref/sequence.h"
#include "cli/tosaref/unwritten_variables.h"
#include "harness/test_folder.h"
#include "platform/threads.h"
#include "reference_model/files/signedness.h"
#include "reference_model/files/test_files.h"

namespace tosaref::cli {
namespace {

/// Writes a folder of samples for each input, and the tests that are asked for.
std::vector<std::vector<Path>> random_paths(const Flags& flags, const Model& model,
                                            const DataSetRun& run, const Path& folder) {
  const Index count = flags.number("random", 1, 1, 1'000'000);
  const Path tests = flags.text("save_tests");
  if (!tests.empty()) require_empty(tests);
  InputMaker maker = input_maker_from(flags, model);
  const std::vector<const Value*> inputs = model.inputs();
  std::vector<std::vector<Path>> paths(inputs.size());
  for (Index sample : range(count)) {
    stop_if_interrupted();
    TestCase test{maker.graph(), maker.random(), {}, model.options()};
    test.options.outputs.clear();
    OutputFiles files;
    for (Index i : range(std::ssize(inputs))) {
      if (sample > 0 && is_fed_back(run, i)) continue;
      const Path file = folder / std::to_string(i) / (sample_name(sample, count) + ".npy");
      add_npy(files, file, test.inputs[i]);
      paths[i] = {count == 1 || is_fed_back(run, i) ? file : file.parent_path()};
    }
    files.commit();
    if (tests.empty()) continue;
    const bool is_valid =
        attempt([&] { Session(Model(test.graph, test.options)).run(test.inputs); }).empty();
    write_test(count == 1 ? tests : tests / sample_name(sample, count), test, {}, is_valid,
               {syntax_from(flags)});
  }
  if (!tests.empty()) fmt::print("{} in {}\n", counted(count, "test"), printable(tests.string()));
  return paths;
}

}  // namespace

FlagGroup sample_flags() {
  return {"Sample",
          {{"input", "LIST", "The same as each INPUT: NAME=PATH, or a path", false,
            /*gives_operands=*/true}}};
}

FlagGroup random_flags(std::vector<Flag> own) {
  own.insert(own.begin(), {"random", "N", "Make N samples (default 1, if no input is given)"});
  return input_flags(std::move(own));
}

GivenModel model_from(const Flags& flags, const Words& operands, const FlagGroup& random,
                      Options options) {
  Words inputs(operands.begin() + 1, operands.end());
  const auto random_flag =
      std::ranges::find_if(random.flags, [&](const Flag& flag) { return flags.has(flag.names); });
  const bool wants_random = random_flag != random.flags.end();
  if (wants_random && !inputs.empty())
    fail(flags_valid, "--{}, which is for random inputs, and also {}", random_flag->names,
         quote(inputs.front()));

  GivenGraph given(operands.front(), options);
  options.outputs = outputs_to_compute(flags, given.graph);
  Model model = concerning_file(given.path, [&] { return Model(std::move(given.graph), options); });
  warn(model.warnings());
  if (!given.descriptor.empty() && inputs.empty() && !wants_random) {
    const std::vector<const Value*> values = model.inputs();
    for (const Path& file : TestFiles::read(given.descriptor, options.limits).files_of(values))
      inputs.push_back(values[inputs.size()]->name + "=" + file.string());
  }
  return {std::move(model), std::move(inputs), {given.descriptor, given.path}};
}

GivenDataSet::GivenDataSet(const Flags& flags, const Model& model,
                           std::span<const std::string> inputs)
    : run{.output_dir = flags.text("output_dir"),
          .jobs = model.options().threads > 0 ? model.options().threads : platform::usable_cores(),
          .watchdog = stop_if_interrupted,
          .on_unwritten_read = unwritten_read_handler(flags)},
      model_(model) {
  set_sequence(flags, model, run);
  if (run.is_sequence && flags.has("save_tests"))
    fail(flags_valid, "--save_tests in a sequence, whose samples are no tests of their own");

  if (inputs.empty() || !run.feedback.empty()) made_.emplace();
  const Path spare = made_ ? made_->path : Path();
  const std::vector<const Value*> values = model.inputs();
  const std::vector<std::vector<Path>> paths =
      inputs.empty() ? random_paths(flags, model, run, spare) : paths_from(values, inputs);
  for (Index i : range(std::ssize(values))) {
    run.inputs.push_back(is_fed_back(run, i)
                             ? first_value(*values[i], paths[i], spare / fmt::format("{}.npy", i))
                             : SampleSource(*values[i], paths[i]));
  }
  stop_if_interrupted();
}

void GivenDataSet::warn_of_signs() const {
  std::vector<Path> first_files;
  first_files.reserve(run.inputs.size());
  for (const SampleSource& source : run.inputs) first_files.push_back(source.file_of(0));
  warn(signedness_warnings(model_, first_files));
}

}  // namespace tosaref::cli
