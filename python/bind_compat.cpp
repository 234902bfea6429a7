// The work of tosaref.compat.run, in one call because it must cost only microseconds.

#include <algorithm>

#include "cli/run_log.h"
#include "python/bindings.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/option_names.h"
#include "reference_model/session.h"
#include "schema/tensor/packing.h"

namespace tosaref::python {
namespace {

/// As in Arm's module, a graph that is in error before it runs is a ValueError.
Model load(const Buffer& contents, const Options& options) {
  const WithoutGil without_gil;
  try {
    return Model(parse_graph(contents), options);
  } catch (Failure& failure) {
    if (failure.verdict() != Verdict::error) throw;
    std::string text;
    for (const Diagnostic& each : failure.diagnostics) text += to_string(each);
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter > 127; }, '?');
    throw nb::value_error(text.c_str());
  }
}

std::vector<Tensor> run(const Buffer& contents, const nb::list& arrays, const Settings& settings) {
  cli::RunLog log(settings);
  Options options = options_from(settings);
  options.single_step = log.follows_each_node();
  log.describe(options);

  const Model model = load(contents, options);
  std::vector<Tensor> inputs = inputs_of(model.inputs(), arrays);

  const WithoutGil without_gil;
  for (Tensor& input : inputs) {
    if (input.type.dtype == DType::Bool) input.data = unpack(DType::Bool, input.data);
  }
  Session session(model);
  session.set_watchdog(signal_watchdog());
  if (settings.is_on("initialize_variable_tensor_from_numpy")) {
    for (const Value* variable : model.variables()) {
      const Tensor zeros = Tensor::allocate(variable->type);
      std::ranges::fill(zeros.data.bytes(), std::byte{});
      session.set_variable(variable->name, zeros);
    }
  }
  const bool gives_bounds = options.precise && settings.is_on("bounds_mode");
  return gives_bounds ? session.run_with_bounds(inputs, log.observer()).bounds
                      : session.run(inputs, log.observer());
}

/// For a run that has failed.
nb::list declared_outputs(nb::handle contents) {
  const Graph graph = parse_graph(copy_of(contents));
  if (graph.regions.empty()) return {};
  return describe(values_of(graph.regions.front(), graph.regions.front().outputs));
}

}  // namespace

void bind_compat(nb::module_& module) {
  module.def("run_once", [](nb::handle contents, const nb::list& arrays, const nb::dict& settings) {
    return to_python(run(copy_of(contents), arrays, settings_of(settings)));
  });
  module.def("declared_outputs", declared_outputs);
}

}  // namespace tosaref::python
