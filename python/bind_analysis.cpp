// prove and stats.

#include "analysis/report/reports.h"
#include "harness/test_folder.h"
#include "python/bindings.h"
#include "python/plan.h"

namespace tosaref::python {
namespace {

struct NamedReport {
  LayerReport report;
  std::string graph;
};

/// Gives `analyse` the model, run step by step, and a batch. read(sample) gives a sample's arrays.
template <class Analysis>
auto on_samples(const Plan& plan, Index count, nb::handle read, bool is_sequence,
                const Analysis& analyse) {
  Options stepping = plan.model.options();
  stepping.single_step = true;
  Batch batch{.count = count,
              .jobs = stepping.threads,
              .is_sequence = is_sequence,
              .threads = 1,
              .watchdog = signal_watchdog()};
  batch.read = [&](Index sample) {
    const WithGil gil;
    return inputs_of(plan.model.inputs(), nb::cast<nb::list>(read(sample)));
  };
  batch.write = [](Index /*sample*/, const std::vector<Tensor>& /*outputs*/) {};
  const WithoutGil without_gil;
  return concerning_file(plan.file,
                         [&] { return analyse(Model(plan.model.graph(), stepping), batch); });
}

NamedReport stats_of(const Plan& plan, Index count, nb::handle read, bool is_sequence,
                     const Plan* against, const nb::dict& scales) {
  StatsOptions options;
  if (against != nullptr)
    options.against = float_model(against->model.graph(), against->model.options());
  for (const auto& [name, scale] : scales)
    options.input_scales[text_of(name)] = nb::cast<double>(scale);
  const Stats stats = on_samples(
      plan, count, read, is_sequence,
      [&](const Model& model, const Batch& batch) { return measure_stats(model, batch, options); });
  const Watchdog watchdog = signal_watchdog();
  const WithoutGil without_gil;
  return {stats_report(stats, watchdog), plan.file};
}

/// The report, and the inputs of any counterexample.
nb::tuple proof_of(const Plan& plan, const nb::dict& ranges, const nb::dict& values, Index count,
                   nb::handle read) {
  const Settings settings = settings_of(values);
  ProofOptions options = proof_options_from(settings);
  options.watchdog = signal_watchdog();
  for (const auto& [name, ends] : ranges) {
    const auto [least, most] = nb::cast<std::pair<double, double>>(ends);
    options.ranges[text_of(name)] = {least, most};
  }
  const Path folder = settings.text("output_dir");
  if (!folder.empty()) require_empty(folder);
  const auto examine = [&](const Model& model, const Batch& batch) {
    return examine_samples(model, batch, options);
  };
  const SampleFindings findings =
      count > 0 ? on_samples(plan, count, read, /*is_sequence=*/false, examine) : SampleFindings{};

  NamedReport named{.graph = plan.file};
  std::optional<std::vector<Tensor>> inputs;
  {
    const WithoutGil without_gil;
    const Proof proof = concerning_file(
        plan.file, [&] { return prove(plan.model.graph(), plan.model.options(), options); });
    if (proof.counterexample) inputs = proof.counterexample->test.inputs;
    const bool saves = inputs && !folder.empty();
    if (saves) write_test(folder, proof.counterexample->test, {});
    named.report = proof_report(proof, findings, saves ? folder / "desc.json" : "");
  }
  return nb::make_tuple(std::move(named), inputs ? nb::object(to_python(*inputs)) : nb::none());
}

}  // namespace

void bind_analysis(nb::module_& module) {
  nb::class_<NamedReport>(module, "Report")
      .def("text", [](const NamedReport& named,
                      bool lists_all) { return to_python(named.report.text(lists_all)); })
      .def("json", [](const NamedReport& named) { return named.report.json_text(); })
      .def("html", [](const NamedReport& named) { return named.report.html(named.graph); })
      .def("overlay", [](const NamedReport& named) { return named.report.overlay(); });
  module.def("prove", proof_of);
  module.def("stats", stats_of, nb::arg("plan"), nb::arg("count"), nb::arg("read"),
             nb::arg("sequence"), nb::arg("against").none(), nb::arg("scales"));
}

}  // namespace tosaref::python
