#include <algorithm>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/inputs.h"
#include "cli/tosaref/progress.h"
#include "cli/tosaref/sequence.h"
#include "cli/tosaref/unwritten_variables.h"
#include "core/text.h"
#include "harness/test_folder.h"
#include "platform/threads.h"
#include "quant/element.h"
#include "reference_model/files/signedness.h"

namespace tosaref::cli {
namespace {

constexpr const char* run_help = R"(Usage: tosaref run GRAPH [INPUT...] [--output_dir DIR]

Loads a graph once, and runs it on many samples, spread over the cores. Without inputs it makes
legal random ones. Without --output_dir it prints the first elements of each output.

  tosaref run model.mlir                                   one random sample
  tosaref run model.mlir --random 10 --save_tests tests    tests/0/desc.json and so on
  tosaref run net.tosa pictures/ --output_dir out          out/scores/NAME.npy for each NAME.npy
  tosaref run net.tosa cat.npy dog.npy --output_dir out    the same
  tosaref run net.tosa all.npy --output_dir out            out/scores.npy, with a leading sample axis
  tosaref run net.tosa tokens=t.npy mask=m.npy --output_dir out        for several inputs
  tosaref run net.tosa audio=frames.npy --feed new_state=state --output_dir out     as a stream

Exit codes: 0 valid, 1 unpredictable, 2 error, 3 not run. Outputs appear only if all are valid.
)";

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

void print_tensor(std::string_view label, const Value& value, const Tensor& tensor) {
  constexpr Index most_shown = 8;
  const Index count = tensor.type.shape.count();
  std::string elements;
  for (Index i : range(std::min(count, most_shown)))
    elements += " " + decimal_text(tensor.data.data(), tensor.type.dtype, i);
  fmt::print("{:<7}{} {}:{}{}\n", label, printable(value.name), tensor.type, elements,
             count > most_shown ? " ..." : "");
}

void print_results(const Model& model, const DataSetRun& run) {
  const auto print = [](std::string_view label, const std::vector<const Value*>& values,
                        const std::vector<Tensor>& tensors) {
    for (Index i : range(std::ssize(tensors))) print_tensor(label, *values[i], tensors[i]);
    std::fflush(stdout);
  };
  Batch batch = batch_of(run, [&](Index /*sample*/, const std::vector<Tensor>& outputs) {
    print("output", model.outputs(), outputs);
  });
  batch.jobs = 1;
  batch.threads = static_cast<int>(run.jobs);
  batch.read = [&, read = batch.read](Index sample) {
    std::vector<Tensor> inputs = read(sample);
    if (sample > 0) fmt::print("\n");
    print("input", model.inputs(), inputs);
    return inputs;
  };
  run_batch(model, batch);
}

void save_results(const Model& model, DataSetRun run) {
  const Index count = count_samples(run);
  const Stopwatch watch;
  std::vector<Path> results;
  {
    Progress progress;
    run.on_progress = [&](Index total) { progress.advance(total); };
    results = run_data_set(model, run);
  }
  fmt::print("{} in {:.2f} s\n", counted(count, "sample"), watch.seconds());
  for (const Path& path : results) fmt::print("  {}\n", printable(path.string()));
}

}  // namespace

int run_command(const Words& words) {
  const FlagGroup own{"Result",
                      {{"output_dir", "DIR", "Where the outputs go. Nothing there is overwritten"},
                       {"ofm_name", "LIST", "The tensors to save (default: the graph's outputs)"}}};
  const FlagGroup random =
      input_flags({{"random", "N", "Make N samples (default 1, if no input is given)"},
                   {"save_tests", "DIR", "Keep each as a test, with its results"},
                   mlir_flag()});
  const Flags flags(run_help,
                    {own, sequence_flags(), random, variable_flags(), device_flags(),
                     engine_flags(), graph_flags(), limit_flags()},
                    words);
  if (flags.answer_help()) return 0;

  const Words operands =
      flags.operands(1, std::numeric_limits<Index>::max(), "a graph, and its inputs");
  for (const Flag& flag : random.flags) {
    if (operands.size() > 1 && flags.has(flag.names))
      fail(flags_valid, "--{}, which is for random inputs, and also {}", flag.names,
           quote(operands[1]));
  }
  if (flags.has("mlir") && !flags.has("save_tests"))
    fail(flags_valid, "--mlir without --save_tests");
  Options options = options_from(flags);
  DataSetRun run{.output_dir = flags.text("output_dir"),
                 .jobs = options.threads > 0 ? options.threads : platform::usable_cores(),
                 .watchdog = stop_if_interrupted,
                 .on_unwritten_read = unwritten_read_handler(flags)};

  GivenGraph given(operands.front(), options);
  if (given.has_descriptor)
    fail(flags_valid,
         "{}, which is a descriptor. Name its graph, {}, or run tosa_reference_model --test_desc",
         quote(operands.front()), quote(given.path.string()));
  options.outputs = outputs_to_compute(flags, given.graph);
  const Model model =
      concerning_file(given.path, [&] { return Model(std::move(given.graph), options); });
  set_sequence(flags, model, run);
  if (run.is_sequence && flags.has("save_tests"))
    fail(flags_valid, "--save_tests in a sequence, whose samples are no tests of their own");
  std::optional<TemporaryFolder> made;
  if (operands.size() == 1 || !run.feedback.empty()) made.emplace();
  const Path spare = made ? made->path : Path();
  const std::vector<const Value*> inputs = model.inputs();
  const std::vector<std::vector<Path>> paths =
      operands.size() > 1 ? paths_from(inputs, std::span(operands).subspan(1))
                          : random_paths(flags, model, run, spare);
  for (Index i : range(std::ssize(inputs))) {
    run.inputs.push_back(is_fed_back(run, i)
                             ? first_value(*inputs[i], paths[i], spare / fmt::format("{}.npy", i))
                             : SampleSource(*inputs[i], paths[i]));
  }
  stop_if_interrupted();
  flags.has("output_dir") ? save_results(model, run) : print_results(model, run);

  std::vector<Path> first_files;
  first_files.reserve(run.inputs.size());
  for (const SampleSource& source : run.inputs) first_files.push_back(source.file_of(0));
  warn(signedness_warnings(model, first_files));
  return 0;
}

}  // namespace tosaref::cli
