#include "cli/reference_model_command.h"

#include <filesystem>

#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/run_log.h"
#include "reference_model/files/dump.h"
#include "reference_model/files/test_files.h"
#include "schema/report/report.h"

namespace tosaref::cli {
namespace {

constexpr const char* introduction =
    R"(Runs a TOSA graph on .npy files, bit for bit as the specification defines it.

  Run the test that a descriptor describes:
    tosa_reference_model --test_desc path/desc.json
  Run without a descriptor:
    tosa_reference_model --tosa_file net.tosa --ifm_name image --ifm_file in.npy \
        --ofm_name scores --ofm_file out.npy
  Save a tensor from the middle of the network:
    tosa_reference_model --test_desc desc.json --ofm_name layer_12 --ofm_file layer_12.npy
  Save every tensor, for `tosaref diff` or your own scripts:
    tosa_reference_model --test_desc desc.json --dump_dir tensors
  Ask whether an integer-only device can run a graph, and keep the answer:
    tosa_reference_model --tosa_file net.tosa --validate_only --profile PRO-INT --report why.json

Exit codes: 0 valid, 1 unpredictable, 2 error, 3 not run, 70 a fault in tosaref.
Only a valid run writes outputs.
)";

std::vector<FlagGroup> flag_groups() {
  return {
      {"File",
       {{"test_desc", "FILE", "The test descriptor, or its folder (default desc.json)"},
        {"flatbuffer_dir", "DIR",
         "Where the graph and the inputs are (default: the descriptor's folder)"},
        {"output_dir", "DIR", "Where the outputs go (the same default)"},
        {"tosa_file", "FILE",
         "The graph, binary or JSON. This flag and the next six override the descriptor"},
        {"ifm_name", "LIST", "The inputs' names, separated by commas"},
        {"ifm_file", "LIST", "Their files"},
        {"ofm_name", "LIST", "The tensors to save: outputs or any others"},
        {"ofm_file", "LIST", "Their files"},
        {"variable_name", "LIST", "The variables to save after the run"},
        {"variable_file", "LIST", "Their files"},
        {"initialize_variable_tensor_from_numpy", "",
         "Also load those variables before the run, and save them back there"},
        {"report", "FILE", "Write the verdict and the diagnostics as JSON"}}},
      {"Run",
       {{"validate_only", "", "Apply every static check, and read no input"},
        {"eval", "", "With 0, read the inputs and stop"},
        {"output_tensors", "", "With 0, run and write nothing"},
        {"p,precise_mode", "",
         "Compute and write floats in fp64, with bounds if the descriptor asks for them"}}},
      {"Dump",
       {{"dump_dir", "DIR", "Write every computed tensor there as .npy, with an index.json"},
        {"dump_name", "LIST",
         "Only tensors whose names contain one of these; * and ? are wildcards"},
        {"dump_operator", "LIST", "Only the results of these operators"}}},
      device_flags(),
      datapath_flags(),
      engine_flags(),
      graph_flags(),
      limit_flags(),
      log_flags(),
      {"Other",
       {{"operator_fbs", "FILE", "No effect: the schema is built in"},
        {"terminate_early", "", "No effect: a run always stops at its first failure"},
        {"i,input_tensor_file", "FILE", "No effect, as in Arm's model"},
        {"v,version", "", "Print the version"}}},
  };
}

Path descriptor_from(const Flags& flags) {
  return descriptor_if_folder(flags.text("test_desc", "desc.json"));
}

TestFiles files_from(const Flags& flags, const Limits& limits) {
  const Path descriptor = descriptor_from(flags);
  const bool is_replaced = flags.has("tosa_file") && flags.has("ifm_name") &&
                           flags.has("ifm_file") && flags.has("ofm_name") && flags.has("ofm_file");
  const bool is_absent =
      flags.has("tosa_file") && !flags.has("test_desc") && !std::filesystem::exists(descriptor);
  TestFiles files = is_replaced || is_absent ? TestFiles{} : TestFiles::read(descriptor, limits);
  files.input_dir = flags.text("flatbuffer_dir", descriptor.parent_path().string());
  files.output_dir = flags.text("output_dir", descriptor.parent_path().string());
  files.descriptor.tosa_file = flags.text("tosa_file", files.descriptor.tosa_file);
  Descriptor::for_each_list(files.descriptor, [&](const std::string& key, auto& list) {
    if (flags.has(key)) list = flags.list(key);
  });
  return files;
}

Selection dump_selection_from(const Flags& flags) {
  for (const char* filter : {"dump_name", "dump_operator"}) {
    if (flags.has(filter) && !flags.has("dump_dir")) flags.refuse(filter, "a --dump_dir as well");
  }
  return {.operators = operators_from(flags, "dump_operator"), .names = flags.list("dump_name")};
}

/// A run that breaks a rule keeps its dump, since the tensors before the breach explain it.
template <class Run>
Session::Reference run_with_dump(Dump& dump, const Observer& log, Run run) {
  Session::Reference results;
  try {
    results = run([&](const FinishedStep& step) {
      if (log) log(step);
      dump.add(step);
    });
  } catch (const Failure& failure) {
    if (failure.verdict() != Verdict::not_run) dump.commit(failure.verdict());
    throw;
  }
  dump.commit(Verdict::valid);
  return results;
}

/// The files of a valid run appear together with its report.
void finish(const Flags& flags, OutputFiles& written) {
  if (flags.has("report")) written.add(flags.text("report"), {as_bytes(report_json({}))});
  written.commit();
}

/// The test's own folder may be read-only. The state is then still in the output folder.
void save_state(const TestFiles& files, const Session& session) {
  std::vector<Diagnostic> faults = attempt([&] {
    OutputFiles state;
    files.add_state(session, state);
    state.commit();
  });
  for (Diagnostic& each : faults) {
    each.verdict = Verdict::valid;
    each.found += ", so the next run will start from the old state again";
  }
  warn(faults);
}

/// Clears `may_report` if the report would land on a file of the test.
void run(const Flags& flags, bool& may_report) {
  const auto require_own_files = [&](const TestFiles& files) {
    if (!flags.has("report") && !flags.has("logfile")) return;
    const FileSet used = files.used_files();
    may_report = !flags.has("report") || !used.contains(flags.text("report"));
    for (const char* name : {"report", "logfile"}) {
      if (flags.has(name) && used.contains(flags.text(name)))
        flags.refuse(name, "a file that the test neither reads nor writes");
    }
  };
  require_own_files({.descriptor_path = descriptor_from(flags)});
  std::ignore = flags.operands(0, 0, "only flags, such as --test_desc desc.json");
  Options options = options_from(flags);
  const TestFiles files = files_from(flags, options.limits);
  require_own_files(files);

  RunLog log(flags);
  const Selection dumped = dump_selection_from(flags);
  options.single_step = log.follows_each_node() || flags.has("dump_dir");
  log.describe(options);
  log.describe(files);

  OutputFiles written;
  const Model model = files.load_model(options, /*reads_inputs=*/!flags.is_on("validate_only"));
  warn(model.warnings());
  if (flags.is_on("validate_only")) return finish(flags, written);
  const bool writes = flags.is_on("eval", true) && flags.is_on("output_tensors", true);
  const std::vector<Tensor> inputs = files.read_inputs(model);
  warn(files.input_warnings(model));
  if (writes) files.check_result_lists(model);
  Session session(model);
  if (flags.is_on("initialize_variable_tensor_from_numpy")) files.load_variables(model, session);
  if (!flags.is_on("eval", true)) return finish(flags, written);

  const auto run_graph = [&](const Observer& observer) {
    return concerning_file(files.graph_path(), [&] {
      return options.precise && files.descriptor.bounds_file_required
                 ? session.run_with_bounds(inputs, observer)
                 : Session::Reference{session.run(inputs, observer)};
    });
  };
  std::optional<Dump> dump;
  if (flags.has("dump_dir")) dump.emplace(model.graph(), files, flags.required("dump_dir"), dumped);
  const Session::Reference results =
      dump ? run_with_dump(*dump, log.observer(), run_graph) : run_graph(log.observer());
  warn(session.overflows().warnings());
  if (writes) {
    warn(files.overwrite_warnings());
    files.add_results(results, session, written);
  }
  finish(flags, written);
  if (writes && flags.is_on("initialize_variable_tensor_from_numpy")) save_state(files, session);
}

}  // namespace

int reference_model_command(const Words& words) {
  const Flags flags(introduction, flag_groups(), words);
  if (flags.answer_help()) return 0;
  if (flags.is_on("version")) {
    fmt::print("Model version {} (tosaref {})\n", to_string(draft_version), TOSAREF_VERSION);
    if (words.size() == 1) return 0;
  }

  bool may_report = true;
  const std::vector<Diagnostic> diagnostics = outcome_of([&] { run(flags, may_report); });
  const int exit_code = conclude(diagnostics);
  // Scripts written for Arm's model look for these lines.
  const Verdict verdict = verdict_of(diagnostics);
  if (verdict == Verdict::error) fmt::print(stderr, "Graph result: ERROR.\n");
  if (verdict == Verdict::unpredictable) fmt::print(stderr, "Graph result: UNPREDICTABLE.\n");
  if (flags.has("report") && may_report && !diagnostics.empty() &&
      diagnostics.front().file != flags.text("report"))
    write_file(flags.text("report"), as_bytes(report_json(diagnostics)));
  return exit_code;
}

}  // namespace tosaref::cli
