// The native half of the Python package. python/tosaref/_core.pyi lists what it offers.

#include <system_error>

#include "core/diagnostic.h"
#include "python/bindings.h"
#include "reference_model/batch.h"
#include "schema/report/report.h"

namespace tosaref::python {
namespace {

/// What this throws again, nanobind turns into one of Python's own exceptions.
void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  std::vector<Diagnostic> diagnostics;
  std::optional<Index> sample;
  try {
    std::rethrow_exception(thrown);
  } catch (const SampleFailure& failure) {
    diagnostics = failure.diagnostics;
    sample = failure.sample;
  } catch (const Failure& failure) {
    diagnostics = failure.diagnostics;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const nb::cast_error&) {
    throw;
  } catch (const std::system_error&) {
    throw;
  } catch (const std::exception&) {
    diagnostics = outcome_of([] { throw; });
  }
  nb::list texts;
  for (const Diagnostic& each : diagnostics) texts.append(to_python(to_string(each)));
  const nb::object error =
      nb::module_::import_("tosaref._errors").attr("from_report")(report_json(diagnostics), texts);
  if (sample) error.attr("sample") = *sample;
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

}  // namespace

}  // namespace tosaref::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tosaref;
  using namespace tosaref::python;
  // A daemon thread may still hold a model when Python ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = TOSAREF_VERSION;
  module.def("refuse", [](const std::string& rule, nb::handle found, const std::string& expected) {
    fail({Verdict::not_run, rule, expected}, "{}", text_of(found));
  });
  bind_model(module);
  bind_analysis(module);
  bind_compat(module);
  bind_tensor_tools(module);
}
