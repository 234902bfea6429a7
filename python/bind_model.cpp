#include <map>

#include "core/diagnostic.h"
#include "core/text.h"
#include "ops/node.h"
#include "python/bindings.h"
#include "python/graph_view.h"
#include "python/plan.h"
#include "python/replacements.h"
#include "reference_model/batch.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/option_names.h"
#include "reference_model/session.h"
#include "verif/graph_judge.h"

namespace tosaref::python {
namespace {

constexpr Rule not_running{Verdict::not_run, "run.in_progress",
                           "no use of a model with variables in the middle of one of its runs, "
                           "as from a signal handler or a process forked at that moment"};

/// A graph that is read once, and planned for each choice of outputs.
struct LoadedGraph {
  Options options;
  std::string file;
  Buffer contents;
  Graph graph;
};

void warn_of(const Overflows& overflows) {
  for (const Diagnostic& each : overflows.warnings())
    nb::module_::import_("tosaref._errors").attr("warn_of_overflow")(to_python(to_string(each)));
}

class Runner {
 public:
  Runner(const Plan& plan, std::optional<int> threads)
      : plan_(plan), session_(plan.model, threads) {}

  Session::Reference run(const nb::list& arrays, bool with_bounds) {
    const std::vector<Tensor> inputs = inputs_of(plan_.model.inputs(), arrays);
    session().set_watchdog(signal_watchdog());
    is_running_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> end(&is_running_,
                                                     [](bool* flag) { *flag = false; });
    const WithoutGil without_gil;
    return concerning_file(plan_.file, [&] {
      return with_bounds ? session_.run_with_bounds(inputs)
                         : Session::Reference{session_.run(inputs)};
    });
  }

  Session& session() {
    if (is_running_) fail(not_running, "the model is running");
    return session_;
  }

 private:
  Plan plan_;
  Session session_;
  bool is_running_ = false;  ///< guarded by the GIL
};

/// `source` is a path as a string, or a file's contents.
LoadedGraph load(nb::handle source, const nb::dict& settings, const nb::dict& replacements) {
  const bool is_path = nb::isinstance<nb::str>(source);
  LoadedGraph loaded{options_from(settings_of(settings)), is_path ? path_of(source) : ""};
  loaded.options.replacements = replacements_of(replacements);
  if (!is_path) loaded.contents = copy_of(source);
  const WithoutGil without_gil;
  concerning_file(loaded.file, [&] {
    if (is_path) loaded.contents = map_file(loaded.file);
    // A copy, so that the file may change while the model lives. Of MLIR the graph keeps nothing.
    const bool needs_no_copy = is_path && is_mlir(loaded.contents);
    if (is_path && !needs_no_copy) loaded.contents = loaded.contents.snapshot();
    loaded.graph = parse_graph(loaded.contents, loaded.options, loaded.file);
    if (needs_no_copy) loaded.contents = {};
  });
  return loaded;
}

nb::bytes contents_of(const LoadedGraph& loaded) {
  if (!loaded.contents.empty()) return nb::bytes(loaded.contents.data(), loaded.contents.size());
  mlir::Style style;
  if (const std::string& name = loaded.options.function; !name.empty())
    style.function = name.substr(name.starts_with('@') ? 1 : 0);
  const std::string text = graph_to_mlir(loaded.graph, style);
  return nb::bytes(text.data(), text.size());
}

Plan plan_for(const LoadedGraph& loaded, const nb::tuple& outputs) {
  Options options = loaded.options;
  for (const nb::handle name : outputs) options.outputs.push_back(text_of(name));
  const WithoutGil without_gil;
  return {concerning_file(loaded.file, [&] { return Model(loaded.graph, options); }), loaded.file};
}

Plan specialised(const Plan& plan, const nb::dict& given) {
  InputShapes shapes;
  for (const auto& [name, sizes] : given) shapes[text_of(name)] = shape_of(sizes);
  const WithoutGil without_gil;
  return {concerning_file(plan.file, [&] { return plan.model.specialised(shapes); }), plan.file};
}

/// read(sample) gives a sample's arrays, and write(sample, tensors) takes its results.
void run_samples(const Plan& plan, Runner& start, Index count, Index jobs, nb::handle read,
                 nb::handle write) {
  // Whole samples share the cores better than the parts of one operator do.
  Batch batch{.count = count,
              .jobs = jobs,
              .start = &start.session(),
              .threads = 1,
              .watchdog = signal_watchdog()};
  batch.read = [&](Index sample) {
    const WithGil gil;
    return inputs_of(plan.model.inputs(), nb::cast<nb::list>(read(sample)));
  };
  batch.write = [&](Index sample, const std::vector<Tensor>& outputs) {
    const WithGil gil;
    write(sample, to_python(outputs));
  };
  warn_of([&] {
    const WithoutGil without_gil;
    return concerning_file(plan.file, [&] { return run_batch(plan.model, batch); });
  }());
}

constexpr Rule results_fit{Verdict::not_run, "judge.results",
                           "the type and the shape that the graph gives that output"};

/// For each of the plan's outputs: its judgement, and whether the criterion is our own.
nb::list judge_results(const Plan& plan, Runner& start, const nb::list& arrays,
                       const nb::list& given) {
  Trial trial{plan.model.graph(), plan.model.options(), inputs_of(plan.model.inputs(), arrays)};
  // The criterion is the specification's.
  trial.options.datapath.reset();
  trial.options.replacements.clear();
  std::map<std::string, Tensor> state;
  for (const Value* variable : plan.model.variables())
    state[variable->name] = start.session().variable(variable->name);
  trial.prepare = [&](const Model& /*model*/, Session& session) {
    for (const auto& [name, value] : state) session.set_variable(name, value);
  };
  trial.new_watchdog = [watchdog = signal_watchdog()] { return watchdog; };
  const std::vector<Tensor> results = inputs_of(plan.model.outputs(), given);

  std::vector<std::pair<Judgement, bool>> verdicts;
  {
    const WithoutGil without_gil;
    concerning_file(plan.file, [&] {
      GraphJudge judge(trial);
      for (Index i : range(std::ssize(results))) {
        if (results[i].type != judge.ours()[i].type)
          fail(results_fit, "{} in place of {}", results[i].type, judge.ours()[i].type);
      }
      for (Index i : range(std::ssize(results)))
        verdicts.emplace_back(judge.judge(results, i), judge.is_estimated(i));
    });
  }
  nb::list list;
  for (const auto& [judgement, is_estimated] : verdicts)
    list.append(nb::make_tuple(to_python(judgement), is_estimated));
  return list;
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("load", load);
  module.def("run_batch", run_samples);
  module.def("judge", judge_results);
  nb::class_<LoadedGraph>(module, "LoadedGraph").def("plan", plan_for).def("contents", contents_of);

  nb::class_<Plan>(module, "Plan")
      .def("specialised", specialised)
      .def("regions", [](const Plan& plan) { return describe(plan.model.graph()); })
      .def("constant",
           [](const Plan& plan, Index region, ValueId id) {
             return constant_of(plan.model.graph().regions.at(region).values.at(id));
           })
      .def("inputs", [](const Plan& plan) { return describe(plan.model.inputs(), true); })
      .def("outputs", [](const Plan& plan) { return describe(plan.model.outputs()); })
      .def("tensors",
           [](const Plan& plan) {
             return describe(computed_values(plan.model.graph().regions.front()));
           })
      .def("variables", [](const Plan& plan) { return describe(plan.model.variables()); });

  nb::class_<Runner>(module, "Runner")
      .def(nb::init<const Plan&, std::optional<int>>(), nb::arg("plan"), nb::arg("threads").none())
      .def("run",
           [](Runner& runner, const nb::list& arrays, bool with_bounds) {
             const auto [outputs, bounds] = runner.run(arrays, with_bounds);
             warn_of(runner.session().overflows());
             return std::pair(to_python(outputs), to_python(bounds));
           })

      .def("variable",
           [](Runner& runner, nb::handle name) {
             return to_python(runner.session().variable(text_of(name)));
           })
      .def("set_variable",
           [](Runner& runner, nb::handle name, nb::handle tensor) {
             runner.session().set_variable(text_of(name), tensor_of(tensor));
           })
      .def("reset_variables", [](Runner& runner) { runner.session().reset_variables(); })
      .def("copy_variables",
           [](Runner& runner, Runner& from) { runner.session().copy_variables(from.session()); });
}

}  // namespace tosaref::python
