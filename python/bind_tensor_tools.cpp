// What works on tensors without a graph.

#include "python/bindings.h"
#include "reference_model/check/input_shapes.h"
#include "reference_model/files/input_file.h"
#include "schema/descriptor/test_meta.h"
#include "schema/tensor/hex.h"
#include "schema/tensor/npy.h"
#include "verif/judgement.h"

namespace tosaref::python {
namespace {

constexpr Rule has_bounds{Verdict::not_run, "verify.bounds",
                          "the bounds that Model.run_with_bounds() gives"};

nb::tuple verify(nb::handle result, nb::handle reference, nb::handle bounds,
                 const std::string& mode, const std::string& parameters) {
  const Accuracy accuracy = parse_accuracy(mode, parameters).given_bounds(!bounds.is_none());
  if (accuracy.needs_bounds() && bounds.is_none()) fail(has_bounds, "no bounds for mode {}", mode);
  const std::array tensors{tensor_of(result), tensor_of(reference),
                           bounds.is_none() ? Tensor{} : tensor_of(bounds)};
  const Judgement judgement = [&] {
    const WithoutGil without_gil;
    return judge(tensors[0], tensors[1], tensors[2], accuracy);
  }();

  return to_python(judgement);
}

}  // namespace

void bind_tensor_tools(nb::module_& module) {
  module.def("verify", verify, nb::arg("result"), nb::arg("reference"), nb::arg("bounds").none(),
             nb::arg("mode"), nb::arg("parameters"));
  module.def("load_npy", [](nb::handle path, nb::handle dtype) {
    const Path file = path_of(path);
    const Value any{.type = {parse_dtype(text_of(dtype))}, .is_unranked = true};
    return to_python(read_npy(file, type_in_file(file, any)));
  });
  module.def("save_npy", [](nb::handle path, nb::handle tensor) {
    OutputFiles files;
    add_npy(files, path_of(path), tensor_of(tensor));
    files.commit();
  });
  module.def("save_hex", [](nb::handle path, nb::handle tensor, Index per_line) {
    write_file(path_of(path), as_bytes(hex_text(tensor_of(tensor), per_line)));
  });
}

}  // namespace tosaref::python
